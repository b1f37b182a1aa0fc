"""Take a sweep's runs in this process: as many at once as keep its providers busy."""

import asyncio
from collections import Counter, deque
from collections.abc import Callable, Sequence

from tholos.engine.watcher import Watcher
from tholos.sweeps.member import Outcome, advance_run
from tholos.sweeps.shared_clients import MOST_SILENT_RUNS, SharedClients

MOST_RUNS_AT_ONCE = 256
_POLL_SECONDS = 1.0


async def drive(
    ids: Sequence[str], at_once: int, watcher: Watcher, on_end: Callable[[str], None]
) -> Counter[Outcome]:
    """Runs that another process has are waited for, and taken over if it dies."""
    waiting, outcomes = deque(ids), Counter[Outcome]()

    async def lane() -> None:
        while waiting and not outcomes["no_budget"]:
            outcome = await advance_run(id := waiting.popleft(), shared, watcher)
            if outcome == "elsewhere":
                waiting.append(id)
                await asyncio.sleep(_POLL_SECONDS)
            else:
                outcomes[outcome] += 1
                if outcome != "no_budget":
                    on_end(id)
                await asyncio.sleep(0)  # a run that was skipped has not let Ctrl-C in

    async with SharedClients() as shared:
        # Few start before a model has replied, so a dead one fails few.
        tasks = [asyncio.create_task(lane()) for _ in range(min(at_once, MOST_SILENT_RUNS))]
        replied = asyncio.create_task(shared.health.replied.wait())
        try:
            await asyncio.wait([*tasks, replied], return_when=asyncio.FIRST_COMPLETED)
            more = min(at_once, MOST_RUNS_AT_ONCE) - len(tasks)
            tasks += [asyncio.create_task(lane()) for _ in range(more)]
            await asyncio.gather(*tasks)
        finally:
            for task in (*tasks, replied):
                task.cancel()
            await asyncio.gather(*tasks, replied, return_exceptions=True)
    return outcomes
