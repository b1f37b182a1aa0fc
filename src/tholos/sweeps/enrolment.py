"""Store a sweep's runs, or find those that the same file stored before.

A run is found by the digest of its study, so an edit never passes old runs off as new ones: they
are set aside. A file that shares no run with its earlier sweeps begins a new sweep.
"""

import random
import secrets
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, bindparam

from tholos.files.inputs import path_digests
from tholos.runs.events import Created
from tholos.runs.status import move
from tholos.store import ledger, log, sweeps, tables
from tholos.store.database import Database
from tholos.store.liveness import has_runner
from tholos.study.sweep import Design
from tholos.sweeps.plan import Cell, Plan
from tholos.text.plain import count

_PLACE = tables.sweep_runs.update().where(tables.sweep_runs.c.run_id == bindparam("run"))


class Enrolled(NamedTuple):
    id: str
    notes: list[str]
    """What an edit to the file has done to earlier runs."""


class Earlier(NamedTuple):
    sweep: Row[Any] | None
    members: Sequence[Row[Any]]
    superseded: str | None = None
    """A sweep of the same file that shares no run with it now."""


def find_earlier(connection: Connection, plan: Plan) -> Earlier:
    """Find the file's earlier sweep. The file must have the same path, or have kept its name."""
    wanted, path, superseded = {cell.digest for cell in plan.cells}, plan.path.resolve(), None
    for sweep in sweeps.newest_first(connection):
        stored = Path(sweep.path)
        if stored == path or (stored.name == path.name and not stored.exists()):
            members = sweeps.members(connection, sweep.id, set_aside=True)
            if any(member.cell in wanted for member in members):
                return Earlier(sweep, members)
            superseded = superseded or (sweep.id if stored == path else None)
    return Earlier(None, [], superseded)


def enrol(database: Database, plan: Plan) -> Enrolled:
    """Store the sweep's runs, reopen those with more to do, and square the ledger with the logs."""
    with database.writing() as connection:
        sweep, members, superseded = find_earlier(connection, plan)
        id, seed = _store_sweep(connection, plan, sweep)
        known = {member.cell: member for member in members}
        _store_runs(connection, plan, id, seed, known)
        wanted = {cell.digest for cell in plan.cells}
        for member in members:
            if not has_runner(member) and (member.held or member.seq != member.last_seq):
                ledger.recount(connection, member)
            if member.cell in wanted and (retried := move(member.status, "retry")):
                log.append(connection, member, log.stamp(retried))
    notes = []
    if superseded:
        notes.append(
            f"The study has changed since sweep {superseded}, which is kept. This is a new one."
        )
    if dropped := sum(m.place is not None and m.cell not in wanted for m in members):
        notes.append(
            f"The file no longer asks for {count(dropped, 'earlier run')}: set aside, and left out "
            "of the results."
        )
    return Enrolled(id, notes)


def to_do(database: Database, id: str) -> list[str]:
    """Return the ids of the runs that have more to do, in the order in which they should go."""
    with database.reading() as connection:
        return [row.id for row in sweeps.members(connection, id) if row.status == "running"]


def _store_sweep(connection: Connection, plan: Plan, sweep: Row[Any] | None) -> tuple[str, int]:
    seed = plan.cells[0].study.seed
    if seed is None:
        seed = Design.model_validate_json(sweep.design).seed if sweep else secrets.randbelow(2**31)
    design = Design(
        factors=plan.factors,
        conditions=plan.conditions,
        questions=plan.questions,
        repeats=plan.repeats,
        seed=seed,
    )
    row = {"name": plan.path.name, "path": str(plan.path.resolve())}
    row |= {"design": design.model_dump_json(), "terms": plan.terms.model_dump_json()}
    if sweep:
        connection.execute(tables.sweeps.update().filter_by(id=sweep.id), row)
        return sweep.id, seed
    id = sweeps.PREFIX + secrets.token_hex(5)[1:]
    now = datetime.now(UTC).isoformat(timespec="milliseconds")
    connection.execute(
        tables.sweeps.insert().values(id=id, created_at=now, tokens=0, cost=0, **row)
    )
    return id, seed


def _store_runs(
    connection: Connection, plan: Plan, sweep: str, seed: int, known: dict[str, Row[Any]]
) -> None:
    release, inputs, new, kept = version("tholos"), path_digests(plan.files), [], []
    for place, cell in enumerate(plan.cells):
        row: dict[str, object] = {"place": place, "condition": cell.condition}
        row |= {"question": cell.question, "repeat": cell.repeat}
        if member := known.get(cell.digest):
            kept.append(row | {"run": member.id})
            continue
        id = secrets.token_hex(5)
        log.insert(connection, id, log.stamp([_created(cell, seed, release, inputs)]))
        row |= {"run_id": id, "sweep_id": sweep, "cell": cell.digest}
        new.append(row | {"tokens": 0, "cost": 0, "seq": 1, "held": False})
    connection.execute(tables.sweep_runs.update().filter_by(sweep_id=sweep).values(place=None))
    for statement, rows in ((_PLACE, kept), (tables.sweep_runs.insert(), new)):
        if rows:
            connection.execute(statement, rows)


def _created(cell: Cell, sweep_seed: int, release: str, inputs: list[str]) -> Created:
    """Return a run's first event. Its seed is the same in every condition."""
    study = cell.study
    seed = random.Random(f"{sweep_seed}/{cell.repeat}/{study.question}").getrandbits(31)
    if study.seed is not None:  # Only then is it sent to servers.
        study = study.model_copy(update={"seed": seed})
    return Created(release=release, study=study, seed=seed, inputs=inputs)
