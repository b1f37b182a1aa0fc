"""Do together the work of requests that wait at the same time."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from starlette.concurrency import run_in_threadpool

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")


class Batcher(Generic[_Job, _Result]):
    """`work` runs on a thread, one batch at a time, and a job that comes alone waits for none."""

    def __init__(self, work: Callable[[Sequence[_Job]], Sequence[_Result]]) -> None:
        self._work = work
        self._waiting: list[tuple[_Job, asyncio.Future[_Result]]] = []
        self._worker: asyncio.Task[None] | None = None

    async def do(self, job: _Job) -> _Result:
        future: asyncio.Future[_Result] = asyncio.get_running_loop().create_future()
        self._waiting.append((job, future))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._drain())
        return await asyncio.shield(future)

    async def _drain(self) -> None:
        while self._waiting:
            (jobs, futures), self._waiting = zip(*self._waiting, strict=True), []
            try:
                results = await run_in_threadpool(self._work, jobs)
            except Exception as error:
                for future in futures:
                    future.set_exception(error)
            else:
                for future, result in zip(futures, results, strict=True):
                    future.set_result(result)
