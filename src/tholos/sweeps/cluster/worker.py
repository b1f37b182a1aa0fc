"""Take runs from the queue and advance them, until cancelled.

procrastinate's own worker is not used. It takes a fixed number of jobs, where this takes a run
only while it has room for more calls, which spreads a sweep evenly. It also stops when the
database does, and after a freeze ends jobs that are no longer its own.
"""

import asyncio
import logging
import secrets
import time
from collections import Counter
from contextlib import suppress

from tholos.engine.watcher import Watcher
from tholos.errors import InputError, TholosError
from tholos.runs.entries import Key
from tholos.runs.events import Called, Event, StatusChanged, Warned
from tholos.runs.run import Run
from tholos.runs.usage import usage_line
from tholos.store import log, queue
from tholos.store.database import Database, StoreError
from tholos.sweeps.cluster.heartbeat import BEATS_PER_PATIENCE, beating
from tholos.sweeps.member import advance_run
from tholos.sweeps.shared_clients import SharedClients
from tholos.text.plain import count

MOST_STORE_FAULTS = 5
"""In one run, with no call logged in between. Each may have cost calls, so there is an end."""
_BUSY_SECONDS = 0.02
_IDLE_SECONDS = 0.5
_SET_ASIDE = {
    "no_budget": "its sweep's budget is used up",
    "model_down": "its model does not answer",
}


class Worker:
    def __init__(
        self, database: Database, concurrency: int, patience: float, shown: Watcher
    ) -> None:
        self._database, self._concurrency, self._patience = database, concurrency, patience
        self._label = f"tholos worker {secrets.token_hex(4)}"
        self._watcher = _Lines(shown)
        self._shared = SharedClients(concurrency)
        self._id: int | None = None
        self._held: dict[queue.Ticket, asyncio.Task[bool]] = {}
        self._next_tidy = self._next_take = 0.0

    async def work(self) -> None:
        self._database.label_connections(self._label)
        await self._join()
        self._watcher.notice(
            f"Taking runs from {self._database.name}, with up to "
            f"{count(self._concurrency, 'call')} at once. Ctrl-C hands them back."
        )
        try:
            with beating(self._database, self._patience, lambda: self._id):
                while True:
                    await self._through_an_outage()
                    await asyncio.sleep(_BUSY_SECONDS if self._held else _IDLE_SECONDS)
        finally:
            await self._drop_all()
            if self._id:
                with suppress(StoreError):  # its lease then runs out
                    await queue.leave(self._database, self._id)
            await self._shared.close()

    async def _through_an_outage(self) -> None:
        away = False
        while True:
            try:
                await self._look()
                break
            except queue.Dismissed as dismissal:
                self._watcher.notice(f"{dismissal} It joins again.", "yellow")
                await self._drop_all()
                self._id = None
            except StoreError as error:
                if not away:
                    self._watcher.notice(f"{error} The worker keeps trying.", "yellow")
                away = True
                await asyncio.sleep(_IDLE_SECONDS)
        if away:
            self._watcher.notice("The store is back.")

    async def _join(self) -> int:
        self._id = await queue.join(self._database, self._label, self._concurrency, self._patience)
        return self._id

    async def _look(self) -> None:
        id = self._id or await self._join()
        for ticket, task in list(self._held.items()):
            if task.done():
                await queue.hand_in(self._database, id, ticket, for_good=task.result())
                del self._held[ticket]
                self._next_take = 0
        if time.monotonic() >= self._next_tidy:
            if dismissed := await queue.tidy(self._database, id, self._held):
                self._watcher.notice(f"Took back the runs of {count(dismissed, 'silent worker')}.")
            self._next_tidy = time.monotonic() + min(self._patience / BEATS_PER_PATIENCE, 2)
        if self._has_room():
            await self._take(id)

    def _has_room(self) -> bool:
        full = len(self._held) >= self._concurrency or self._shared.is_busy()
        return not full and time.monotonic() >= self._next_take

    async def _take(self, id: int) -> None:
        if ticket := await queue.take(self._database, id):
            self._held[ticket] = asyncio.create_task(self._advance(ticket.run, id))
            return
        self._next_take = time.monotonic() + _IDLE_SECONDS
        if not self._held:  # free a local model's memory, and forget which models were down
            await self._shared.close()
            self._shared = SharedClients(self._concurrency)

    async def _advance(self, run: str, id: int) -> bool:
        """Whether the run is to leave the queue, though it may not have ended."""
        faults = self._watcher.store_faults
        try:
            outcome = await advance_run(run, self._shared, self._watcher, id)
        except StoreError as error:
            faults[run] += 1
            why = str(error) if faults[run] >= MOST_STORE_FAULTS else None
        except InputError as error:  # such as a run that has been deleted
            why = str(error)
        except Exception as error:
            why = self._fail(run, error)
        else:
            why = _SET_ASIDE.get(outcome)
        if why:
            del faults[run]
            self._watcher.notice(f"Run {run} leaves the queue: {why.rstrip('.')}.", "yellow")
        return bool(why)

    def _fail(self, run: str, error: Exception) -> str:
        cause = str(error)
        if not isinstance(error, TholosError):
            logging.getLogger(__name__).exception("Run %s met a bug", run)
            cause = f"This is a bug in Tholos: {error!r}. The worker's output has the details."
        with suppress(TholosError):
            log.change_status(self._database, run, "fail", cause)
        return cause

    async def _drop_all(self) -> None:
        for task in self._held.values():
            task.cancel()
        await asyncio.gather(*self._held.values(), return_exceptions=True)
        self._held.clear()


class _Lines:
    """A line for each run that stops, and none for what its panel says."""

    wants_previews = False

    def __init__(self, shown: Watcher) -> None:
        self._shown = shown
        self.store_faults: Counter[str] = Counter()

    def notice(self, text: str, style: str = "") -> None:
        self._shown.notice(text, style)

    def transfer(self, label: str, done: int, total: int) -> None:
        self._shown.transfer(label, done, total)

    def preview(self, key: Key, attempt: int, text: str) -> None:
        """Never asked for."""

    def event(self, run: Run, event: Event) -> None:
        match event:
            case Called():
                del self.store_faults[run.id]
            case Warned():
                self.notice(f"Run {run.id}: {event.text}", "yellow")
            case StatusChanged(status="failed"):
                self.notice(f"Run {run.id} has failed: {event.error}", "yellow")
            case StatusChanged():
                self.notice(f"Run {run.id} is {event.status}: {usage_line(run.spending)}.")
