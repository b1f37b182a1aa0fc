"""Close rounds whose deadlines have passed, also while the server was down."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlalchemy import Row

from tholos.errors import TholosError
from tholos.panels.response import open_round
from tholos.people import fieldwork
from tholos.store import log, people
from tholos.web.site import Site

LOOK_SECONDS = 5.0


class _Seen(NamedTuple):
    version: tuple[str, int]
    deadline: datetime | None


def keep_deadlines(site: Site) -> None:
    """Until the server closes."""
    seen: dict[str, _Seen] = {}
    while True:
        rows: Sequence[Row[Any]] = []
        with _outliving_faults(), site.database.reading() as connection:
            rows = people.unfinished_runs(connection)
        for row in rows:
            with _outliving_faults():
                _look(site, row, seen)
        if site.closing.wait(LOOK_SECONDS):
            return


@contextmanager
def _outliving_faults() -> Iterator[None]:
    """One study's fault must not leave the others' rounds open."""
    try:
        yield
    except TholosError as error:  # such as a database that is restarting
        logging.getLogger(__name__).warning("A deadline could not be checked: %s", error)
    except Exception:
        logging.getLogger(__name__).exception("Checking a deadline met a bug")


def close_if_due(site: Site, id: str) -> None:
    """Before a panelist's request, since the watch looks only every few seconds."""
    mirror = site.mirror(id)
    with mirror.current() as run:
        overdue = (round := open_round(run)) and fieldwork.is_overdue(run, round)
    if overdue and fieldwork.close_if_overdue(mirror):
        site.scheduler.take_up(id)


def _look(site: Site, row: Row[Any], seen: dict[str, _Seen]) -> None:
    version = (row.edition, row.last_seq)
    if row.id not in seen or seen[row.id].version != version:
        with site.mirror(row.id).current() as run:
            round = open_round(run)
            deadline = run.fieldwork.closing_of(round.number).deadline if round else None
            # A kill can fall between the last answer and the claim on the work that follows it.
            stranded = bool(run.rounds) and not round and log.status_of(row) == "interrupted"
        seen[row.id] = _Seen(version, deadline)
        if stranded:
            site.scheduler.take_up(row.id)
    due = (deadline := seen[row.id].deadline) and deadline <= datetime.now(UTC)
    if due and fieldwork.close_if_overdue(site.mirror(row.id)):
        site.scheduler.take_up(row.id)
