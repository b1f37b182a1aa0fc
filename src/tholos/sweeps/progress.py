"""Tell the user how a sweep is going and how long is left, and nothing of what panels say."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

from sqlalchemy import Row

from tholos.app.progress import Progress
from tholos.runs.events import Called, Event, StatusChanged, Warned
from tholos.runs.run import Run
from tholos.runs.status import move
from tholos.store import log, sweeps, workers
from tholos.store.database import Database, StoreError
from tholos.store.liveness import has_runner
from tholos.text.plain import count

_SECONDS_BETWEEN_LINES = 15
_RECENT_SECONDS = 180
"""The pace is taken over this long, since one model may be slower than the one before."""
_MOST_COMPLAINTS = 10
_POLL_SECONDS = 0.5
_REST_PER_LOOK = 20
"""A large sweep is read less often, which leaves the database to the workers."""


class SweepProgress(Progress):
    def __init__(self, shown: bool, clock: Callable[[], float] = time.monotonic) -> None:
        super().__init__(shown)
        self._clock = clock
        self._said: set[str] = set()
        self.begin(0, 0, 1)

    def begin(self, total: int, done: int, calls_a_run: float) -> None:
        self._total, self._done, self._calls_a_run = total, done, max(calls_a_run, 1)
        self._calls: dict[str, int] = {}
        self._finished = self._calls_of_finished = 0
        self._history = deque([(self._clock(), float(done))])
        self._last_line = self._clock()

    def event(self, run: Run, event: Event) -> None:
        match event:
            case Called():
                self._calls[run.id] = run.spending.calls
                if event.error:
                    self._complain(f"A call failed: {event.error}", event.error)
                self._show()
            case Warned():
                self._complain(f"Warning: {event.text}", event.text)
            case StatusChanged(status="failed"):
                self._complain(f"Run {run.id} failed: {event.error}", f"run: {event.error}")
            case StatusChanged(status="finished"):
                self._finished += 1
                self._calls_of_finished += run.spending.calls
                self._calls_a_run = max(self._calls_of_finished / self._finished, 1)

    def ended(self, run: str) -> None:
        self._calls.pop(run, None)
        self._done += 1
        self._show()

    def show_queue(self, ended: int, under_way: float) -> None:
        """Show the progress of runs that workers advance, whose events do not arrive here."""
        self._done = ended
        self._show(under_way)

    def _complain(self, line: str, cause: str) -> None:
        if cause not in self._said and len(self._said) < _MOST_COMPLAINTS:
            self._said.add(cause)
            self.notice(line, "yellow")

    def _show(self, elsewhere: float = 0) -> None:
        now, history = self._clock(), self._history
        if now - history[-1][0] < 0.5:
            return
        done = self._done + sum(min(n / self._calls_a_run, 0.95) for n in self._calls.values())
        done += elsewhere
        history.append((now, done))
        while len(history) > 2 and now - history[1][0] > _RECENT_SECONDS:
            history.popleft()
        pace = (done - history[0][1]) / (now - history[0][0])
        left = f", about {_duration((self._total - done) / pace)} left" if pace > 0 else ""
        line = f"{self._done:,} of {self._total:,} runs{left}"
        self._bars.update(self._stage, description=line, completed=done, total=self._total + 0.01)
        if self._bars.disable and now - self._last_line >= _SECONDS_BETWEEN_LINES:
            self._last_line = now
            self.notice(line)


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def workers_line(alive: int) -> str:
    if not alive:
        return "No worker is alive, so the runs wait. Start one with: tholos worker"
    return f"{count(alive, 'worker')} {'is' if alive == 1 else 'are'} alive."


def follow_queue(database: Database, id: str, shown: SweepProgress) -> None:
    """Show a queued sweep's progress, until the workers have none of its runs left."""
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
            shown.show_queue(*_queue_progress(rows))
            line = workers_line(alive)
        if line != said:
            shown.notice(line)
            said = line
        time.sleep(max(_POLL_SECONDS, min(_REST_PER_LOOK * (time.monotonic() - began), 5)))


def _queue_progress(rows: Sequence[Row[Any]]) -> tuple[int, float]:
    """Return how many runs have ended, and how many runs' worth of events the rest have."""
    going = [row.last_seq - 1 for row in rows if row.status == "running"]
    whole = [row.last_seq for row in rows if row.status == "finished"]
    usual = fmean(whole) if whole else float("inf")
    return len(rows) - len(going), sum(min(events / usual, 0.95) for events in going)
