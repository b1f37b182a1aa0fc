"""Let a person leave a study, and erase them from it. Either can be repeated safely.

Both may leave the run running, so someone must then advance it.
"""

from contextlib import suppress
from typing import Literal

from sqlalchemy import Connection

from tholos.api.fieldwork import after_leaving
from tholos.api.outputs import default_report_path
from tholos.errors import InputError
from tholos.record.erasure.rewriting import (
    answers_were_promised,
    without_answers,
    without_background,
)
from tholos.record.events import Event, StatusChanged
from tholos.record.people import Planned, Withdrew
from tholos.record.run import Run
from tholos.results.response import open_round
from tholos.store import log, people
from tholos.store.mirror import Mirror
from tholos.store.scrubbing import scrub
from tholos.store.tables import drafts, mails


def withdraw(mirror: Mirror, panelist: str) -> None:
    """They are asked nothing more. Their answers in closed rounds still count."""
    with mirror.writing() as (run, connection):
        _check_is_a_person(run, panelist)
        if panelist not in run.fieldwork.withdrawn:
            mirror.log(connection, _leaving(run, connection, Withdrew(panelist=panelist)))


def erase(mirror: Mirror, panelist: str, *, promised: bool = False) -> None:
    """Withdraw a person, and remove who they are and, if that was promised, what they said: from
    the run, and from every fork that shares its rounds."""
    promised, done = _erase_in(mirror, panelist, promised), {mirror.id}
    # A fork is made under its parent's lock, so one that is made meanwhile is found next time.
    while others := [
        row.id for row in log.family(mirror.database, mirror.id) if row.id not in done
    ]:
        for id in others:
            with suppress(InputError):  # deleted since, or forked before this person joined
                _erase_in(Mirror(mirror.database, id), panelist, promised)
        done.update(others)
    scrub(mirror.database)


def _erase_in(mirror: Mirror, panelist: str, promised: bool) -> bool:
    """Whether their answers are gone too."""
    with mirror.writing() as (run, connection):
        _check_is_a_person(run, panelist)
        left = run.fieldwork.withdrawn.get(panelist)
        if left and left.erased:
            promised = left.erased == "answers"
        else:
            promised |= answers_were_promised(_events(connection, run), panelist)
            erased: Literal["identity", "answers"] = "answers" if promised else "identity"
            leaving = _leaving(run, connection, Withdrew(panelist=panelist, erased=erased))
            mirror.log(connection, leaving)
            _rewrite(mirror, run, connection, panelist, answers=promised)
        people.remove(connection, run.id, panelist)
    # Also on a repeat, which finishes an erasure that was cut short here.
    default_report_path(mirror.id).unlink(missing_ok=True)
    return promised


def _check_is_a_person(run: Run, panelist: str) -> None:
    if (
        not ((seat := run.seats.get(panelist)) and seat.kind == "human")
        or run.study.protocol == "analyze"
    ):
        raise InputError(
            f"Run {run.id} has invited no person '{panelist}'. `tholos people {run.id}` lists them."
        )


def _leaving(run: Run, connection: Connection, leaves: Withdrew) -> list[Event]:
    if leaves.panelist in run.fieldwork.withdrawn or run.fork:
        return [leaves]
    theirs = {"run_id": run.id, "panelist": leaves.panelist}
    if round := open_round(run):
        connection.execute(drafts.delete().filter_by(**theirs, round=round.number))
    connection.execute(mails.delete().filter_by(**theirs).where(mails.c.state != "sent"))
    return [leaves, *after_leaving(run, connection, leaves.panelist)]


def _rewrite(
    mirror: Mirror, run: Run, connection: Connection, panelist: str, *, answers: bool
) -> None:
    old = _events(connection, run)
    new = without_background(without_answers(old, panelist) if answers else old, panelist)
    log.rewrite(connection, run.id, old, new)
    if run.status == "waiting" and _plans(new) < _plans(old):  # nobody can approve what is gone
        mirror.log(connection, [StatusChanged(status="running")])


def _events(connection: Connection, run: Run) -> list[Event]:
    return [event for _, event in log.read(connection, run.id)]


def _plans(events: list[Event]) -> int:
    return sum(isinstance(event, Planned) for event in events)
