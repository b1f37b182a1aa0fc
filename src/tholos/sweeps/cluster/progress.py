"""Follow a queued sweep from its runs' rows, until the workers have no more of it."""

import time
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from sqlalchemy import Row

from tholos.runs.status import move
from tholos.store import log, sweeps, workers
from tholos.store.database import Database, StoreError
from tholos.store.liveness import has_runner
from tholos.sweeps.progress import SweepProgress
from tholos.text.plain import count

_POLL_SECONDS = 0.5
_REST_PER_LOOK = 20
"""A large sweep is read less often, which leaves the database to the workers."""


def workers_line(alive: int) -> str:
    if not alive:
        return "No worker is alive, so the runs wait. Start one with: tholos worker"
    return f"{count(alive, 'worker')} {'is' if alive == 1 else 'are'} alive."


def follow_queue(database: Database, id: str, shown: SweepProgress) -> None:
    said, failed = "", set[str]()
    while True:
        began = time.monotonic()
        try:
            with database.reading() as connection:
                rows, alive = sweeps.members(connection, id), len(workers.alive(connection))
                for row in rows:
                    if row.status == "failed" and row.id not in failed:
                        failed.add(row.id)
                        run = log.fold_row(connection, row)
                        shown.event(run, *move("running", "fail", run.error))
        except StoreError:
            line = f"The store at {database.name} does not answer. Still trying."
        else:
            if not any(has_runner(row) or log.awaits_a_worker(row) for row in rows):
                return
            shown.stands_at(*_progress(rows))
            line = workers_line(alive)
        if line != said:
            shown.notice(said := line)
        time.sleep(max(_POLL_SECONDS, min(_REST_PER_LOOK * (time.monotonic() - began), 5)))


def _progress(rows: Sequence[Row[Any]]) -> tuple[int, float]:
    """The runs that have ended, and how many runs' worth the others have done, by their events."""
    going = [row.last_seq - 1 for row in rows if row.status == "running"]
    whole = [row.last_seq for row in rows if row.status == "finished"]
    usual = fmean(whole) if whole else float("inf")
    return len(rows) - len(going), sum(min(events / usual, 0.95) for events in going)
