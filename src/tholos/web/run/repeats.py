"""Tell a double click from a second request, so that it does not spend twice.

A form that spends says in its address how things stood when its page was drawn. Each measure here
changes when its form is acted on, and not as the run goes on, since a page may not be live.
"""

import hashlib

from tholos.app.start import new_id
from tholos.runs.run import Run


def measures(run: Run) -> dict[str, str]:
    least, most = run.study.rounds
    return {
        "rounds": f"{least}-{most}",
        "personas": str(run.wishes_settled + len(run.seats_wanted)),
        # This holds still, since turns are retried only in a run that has finished.
        "turns": f"{run.status}-{run.spending.calls}",
        "notes": str(len(run.notes)),
    }


def noted_since(run: Run, seen: int, text: str, to: str | None) -> bool:
    """Return whether this note has been logged since. Other words from a stale page are new."""
    return any((note.text, note.to) == (text, to) for note in run.notes[seen:])


def run_id(page: str, *form: object) -> str:
    """Return the same id for the same form from the same page, and a new id otherwise."""
    fresh = new_id()
    return hashlib.sha256(repr((page, form)).encode()).hexdigest()[: len(fresh)] if page else fresh
