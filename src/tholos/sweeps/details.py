"""The rows behind a sweep's page, and behind the list of workers."""

from typing import Any

from sqlalchemy import Row

from tholos.store import sweeps, workers
from tholos.store.database import Database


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
