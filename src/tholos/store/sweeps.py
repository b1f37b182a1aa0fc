"""Find, list and delete sweeps. A sweep is a set of rows beside ordinary runs."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, bindparam, select

from tholos.errors import InputError
from tholos.store import log
from tholos.store.database import Database
from tholos.store.liveness import RUN_ROWS, has_runner
from tholos.store.tables import events, runs, sweep_runs, sweeps
from tholos.text.plain import clip

PREFIX = "s"
"""Every sweep's id begins with this letter, and no run's id does."""
NOT_STARTED, QUEUED = "not started", "queued"

_MEMBERS = (
    RUN_ROWS.add_columns(*(c for c in sweep_runs.c if c.name != "question"))
    .add_columns(sweep_runs.c.question.label("asked"))  # A run's own `question` is its text.
    .join_from(sweep_runs, runs)
    .order_by(sweep_runs.c.place, runs.c.number)
)
_OF_SWEEP = _MEMBERS.where(sweep_runs.c.sweep_id == bindparam("sweep"))
_TERMS = (
    select(sweeps.c.id, sweeps.c.terms)
    .join_from(sweep_runs, sweeps)
    .where(sweep_runs.c.run_id == bindparam("run"))
)


def names_a_sweep(name: str) -> bool:
    return bool(re.fullmatch(f"{PREFIX}[0-9a-f]+", name.lower()))


def find(connection: Connection, name: str) -> Row[Any]:
    """Return the sweep whose id is `name`, or begins with it."""
    begun = sweeps.c.id.startswith(name.lower(), autoescape=True)
    rows = connection.execute(select(sweeps).where(begun).limit(5)).all()
    if len(rows) > 1:
        ids = ", ".join(row.id for row in rows)
        raise InputError(f"'{name}' begins several ids ({ids}). Give more of the id.")
    if not rows:
        raise InputError(
            f"There is no run or sweep '{clip(name, 40)}'. `tholos list` shows the ids."
        )
    return rows[0]


def newest_first(connection: Connection) -> Sequence[Row[Any]]:
    return connection.execute(select(sweeps).order_by(sweeps.c.created_at.desc())).all()


def members(connection: Connection, id: str, *, set_aside: bool = False) -> Sequence[Row[Any]]:
    """Return each run's row joined with its row in the sweep, in the order of running."""
    query = _OF_SWEEP if set_aside else _OF_SWEEP.where(sweep_runs.c.place.is_not(None))
    return connection.execute(query, {"sweep": id}).all()


def sweep_of(connection: Connection, run: str) -> Row[str, str] | None:
    """Return the `id` and the `terms` of the run's sweep, or None if it has no sweep."""
    return connection.execute(_TERMS, {"run": run}).first()


def sweeps_by_run(connection: Connection) -> dict[str, str]:
    rows = connection.execute(select(sweep_runs.c.run_id, sweep_runs.c.sweep_id))
    return {row.run_id: row.sweep_id for row in rows}


def standing(member: Row[Any]) -> str:
    """Return a run's status, or "queued" or "not started" if it only waits for its turn."""
    if log.awaits_a_worker(member):
        return QUEUED
    status = log.status_of(member)
    untouched = member.seq == member.last_seq and not (member.tokens or member.held)
    return NOT_STARTED if status == "interrupted" and untouched else status


def tallies(connection: Connection) -> dict[str, Counter[str]]:
    """Return, for each sweep, how many of its runs have each standing."""
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for member in connection.execute(_MEMBERS.where(sweep_runs.c.place.is_not(None))):
        found[member.sweep_id][standing(member)] += 1
    return found


def delete(database: Database, id: str) -> list[str]:
    """Delete a sweep with all its runs, and return the runs' ids."""
    with database.writing() as connection:
        rows = members(connection, id, set_aside=True)
        if any(map(has_runner, rows)):
            raise InputError(f"Sweep {id} is still running. Stop it first.")
        connection.execute(sweep_runs.delete().filter_by(sweep_id=id))
        for row in rows:
            connection.execute(events.delete().filter_by(run_id=row.id))
            connection.execute(runs.delete().filter_by(id=row.id))
        connection.execute(sweeps.delete().filter_by(id=id))
    database.drop_deleted_pages()
    return [row.id for row in rows]
