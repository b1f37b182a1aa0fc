"""Where a run of the workers' stands, for its page."""

from typing import Any

from sqlalchemy import Connection, Row

from tholos.app.background.activity import Preparation
from tholos.store import log, workers
from tholos.text.plain import count


def with_workers(connection: Connection, run: Row[Any]) -> Preparation | None:
    """None for any other run."""
    if log.awaits_a_worker(run):
        alive = len(workers.alive(connection))
        outlook = (
            f"It starts by itself when one has room: {count(alive, 'worker')} alive."
            if alive
            else "None is alive. Start one with: tholos worker"
        )
        return Preparation(queued=True, notice=f"This run waits for a worker. {outlook}")
    if run.worker:
        return Preparation(
            notice=f"A worker on {run.owner_host}, process {run.owner_pid}, is running this."
        )
    return None
