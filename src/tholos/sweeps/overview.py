"""How a sweep and its workers stand, from the rows alone. No log is read."""

from collections import Counter
from typing import Any, Literal

from pydantic import BaseModel
from sqlalchemy import Row

from tholos.runs.entries import Status
from tholos.store import sweeps, workers
from tholos.store.database import Database, open_database
from tholos.study.sweep import SweepLimits
from tholos.text.plain import count


class Overview(BaseModel):
    id: str
    name: str
    """The name of the sweep's file."""
    created_at: str
    status: Status
    """Once no run is running, this is `failed` if any run has failed."""
    stop_reason: Literal["budget"] | None
    counts: dict[str, int]
    """How many runs have each standing."""

    @property
    def total(self) -> int:
        return sum(self.counts.values())

    @property
    def standing(self) -> str:
        return "out of budget" if self.stop_reason else self.status

    @property
    def progress(self) -> str:
        """Return a line such as "7 of 12 runs finished, 1 failed, 4 not started"."""
        counts = sorted(self.counts.items())
        rest = [f"{n:,} {name}" for name, n in counts if n and name != "finished"]
        finished = f"{self.counts.get('finished', 0):,} of {count(self.total, 'run')} finished"
        return ", ".join([finished, *rest])


def overview(sweep: Row[Any], counts: Counter[str]) -> Overview:
    ended = counts["finished"] + counts["cancelled"] + counts["failed"]
    ran_out = ended < counts.total() and SweepLimits.model_validate_json(sweep.terms).ran_out
    status: Status = "interrupted"
    if counts["running"] or counts[sweeps.QUEUED]:
        status, ran_out = "running", False
    elif counts["failed"]:
        status = "failed"
    elif ran_out or ended == counts.total():
        status = "finished"
    elif ended + counts["paused"] == counts.total():
        status = "paused"
    return Overview(
        id=sweep.id,
        name=sweep.name,
        created_at=sweep.created_at,
        status=status,
        stop_reason="budget" if ran_out else None,
        counts=counts,
    )


def overview_of(name: str) -> Overview:
    with open_database() as database, database.reading() as connection:
        sweep = sweeps.find(connection, name)
        return overview(sweep, Counter(map(sweeps.standing, sweeps.members(connection, sweep.id))))


def list_sweeps() -> list[Overview]:
    """Return an overview of each sweep, newest first."""
    with open_database() as database, database.reading() as connection:
        tallies = sweeps.tallies(connection)
        return [overview(row, tallies[row.id]) for row in sweeps.newest_first(connection)]


def find_sweep(database: Database, name: str) -> Row[Any]:
    with database.reading() as connection:
        return sweeps.find(connection, name)


def runs_and_standings(database: Database, id: str) -> list[tuple[Row[Any], str]]:
    with database.reading() as connection:
        return [(row, sweeps.standing(row)) for row in sweeps.members(connection, id)]


def workers_and_queue(database: Database) -> tuple[list[workers.LiveWorker], int]:
    """Return the workers that are alive, and how many runs wait for one."""
    with database.reading() as connection:
        return workers.alive(connection), workers.awaited_by(connection)
