"""Work that many calls wait for and only one starts, and warnings that are given once."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from typing import Any, TypeVar

from tholos.runs.events import Warned
from tholos.store.runner import Runner

T = TypeVar("T")


class SharedTasks:
    def __init__(self) -> None:
        self._tasks: dict[Hashable, asyncio.Task[Any]] = {}

    def start(self, name: Hashable, work: Callable[[], Coroutine[Any, Any, T]]) -> asyncio.Task[T]:
        if name not in self._tasks:
            self._tasks[name] = asyncio.create_task(work())
        return self._tasks[name]

    async def outcome(self, name: Hashable, work: Callable[[], Coroutine[Any, Any, T]]) -> T:
        return await asyncio.shield(self.start(name, work))

    async def cancel(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)


def warn_once(runner: Runner, text: str) -> None:
    """Log a warning, unless the run's log already holds it."""
    if text not in runner.run.warnings:
        runner.append([Warned(text=text)])
