"""Tell a double click from a second request, so that it does not spend twice.

A form that spends says in its address how things stood when its page was drawn. Each measure here
changes when that form is heeded, and not as the run goes on, since a page may be standing still.
"""

import hashlib
from collections.abc import Sequence

from starlette.datastructures import UploadFile

from tholos.app import start
from tholos.runs.run import Run
from tholos.study.schema import Study


def rounds_seen(run: Run) -> str:
    least, most = run.study.rounds
    return f"{least}-{most}"


def personas_seen(run: Run) -> str:
    return str(run.wishes_settled + len(run.seats_wanted))


def turns_seen(run: Run) -> str:
    """Of a run that has finished, as only that can have turns asked again."""
    return f"{run.status}-{run.spending.calls}"


def noted_since(run: Run, seen: int, text: str, to: str | None) -> bool:
    """Other words from a stale page are no repeat, and must not be lost."""
    return any((note.text, note.to) == (text, to) for note in run.notes[seen:])


def run_id(page: str, study: Study, files: Sequence[UploadFile]) -> str:
    """The same for the same form from the same page, and new if Back was pressed to change it."""
    fresh = start.new_id()
    asked = repr((page, study.model_dump_json(), [(file.filename, file.size) for file in files]))
    return hashlib.sha256(asked.encode()).hexdigest()[: len(fresh)] if page else fresh
