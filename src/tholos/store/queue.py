"""The queue of runs for workers, which procrastinate keeps in the store's PostgreSQL.

A job holds a run's id and nothing else, and ends as soon as a worker has started the run. The runs
themselves say what is left to do: `fill` gives a job to each run that is `queued` and running, and
has neither a runner nor a job. So a lost or stale job does no harm, and a backup needs no jobs.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, Self, TypeVar

from procrastinate import App, PsycopgConnector, SyncPsycopgConnector
from procrastinate.exceptions import ConnectorException
from procrastinate.jobs import Job, Status
from sqlalchemy import column, exists, func, select, table

from tholos.store.database import Database, StoreError
from tholos.store.liveness import RUN_ROWS, has_runner
from tholos.store.tables import runs

T = TypeVar("T")

_QUEUE = "tholos"
_TASK = "advance"
_FILLING_LOCK = int.from_bytes(b"tholos-q")
_JOBS = table("procrastinate_jobs", column("queueing_lock"))
_HAS_SCHEMA = select(func.to_regclass(_JOBS.name).is_not(None))
_WITHOUT_A_JOB = RUN_ROWS.where(
    runs.c.queued, runs.c.status == "running", ~exists().where(_JOBS.c.queueing_lock == runs.c.id)
).order_by(runs.c.number)
# This app is never opened, because each call lends it one of the store's connections.
_PRODUCER = App(connector=SyncPsycopgConnector())

# A worker reports an outage once, so the pool need not print every attempt to reconnect.
logging.getLogger("psycopg.pool").addHandler(logging.NullHandler())


def install(database: Database) -> None:
    """Create procrastinate's tables, unless they exist. Creating them twice is an error."""
    with database.migrating() as connection:
        if not connection.scalar(_HAS_SCHEMA):
            connection.connection.cursor().execute(_PRODUCER.schema_manager.get_schema())


def add(database: Database, ids: Sequence[str]) -> None:
    """Hand runs to the workers. A run that is already queued is left as it is."""
    with database.writing() as connection:
        fresh = runs.update().where(runs.c.id == func.any(list(ids)), ~runs.c.queued)
        connection.execute(fresh.where(runs.c.status == "running").values(queued=True))
    fill(database)


def fill(database: Database) -> None:
    """Give a job to each run that needs one, unless another process is doing so."""
    with _as_store_errors(database), database.queueing() as connection:
        if not connection.scalar(select(func.pg_try_advisory_xact_lock(_FILLING_LOCK))):
            return
        jobs = [
            Job(
                queue=_QUEUE,
                task_name=_TASK,
                task_kwargs={"run": row.id},
                lock=None,
                queueing_lock=row.id,
                priority=1 if row.last_seq > 1 else 0,  # A run that has begun goes first.
            )
            for row in connection.execute(_WITHOUT_A_JOB)
            if not has_runner(row)
        ]
        if jobs:
            driver = connection.connection.driver_connection
            _PRODUCER.job_manager.batch_defer_jobs(jobs, connection=driver)


class Consumer:
    """Takes jobs with procrastinate's worker, and awaits `start(run)` for each.

    procrastinate gets a thread and an event loop of its own, because on Windows psycopg needs a
    selector loop, and such a loop cannot start the process of a local model.
    """

    def __init__(
        self, database: Database, start: Callable[[str], Coroutine[Any, Any, None]]
    ) -> None:
        self._database, self._start = database, start
        self._callers_loop = asyncio.get_running_loop()
        self._thread, self._loop = ThreadPoolExecutor(1), asyncio.SelectorEventLoop()
        # With autocommit, a worker that freezes holds no lock on a job.
        arguments = database.require_postgresql().connect_arguments() | {"autocommit": True}
        # The short timeouts keep an outage from delaying Ctrl-C, or the return to work afterwards.
        connector = PsycopgConnector(kwargs=arguments, min_size=1, timeout=3, reconnect_timeout=1)
        self._app = App(connector=connector)
        self._app.task(name=_TASK, queue=_QUEUE)(self._do_job)

    async def __aenter__(self) -> Self:
        await self._on_own_loop(self._app.open_async())
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._on_own_loop(self._app.close_async())
        self._thread.shutdown()
        self._loop.close()

    async def take_one(self) -> None:
        """Take the next job, if there is one.

        Left running, procrastinate's worker would take a fixed number of jobs, whether or not
        there is room for their calls. Taking one at a time leaves the rest to other workers.
        """
        work = self._app.run_worker_async(
            queues=[_QUEUE],
            wait=False,
            listen_notify=False,
            delete_jobs="always",
            install_signal_handlers=False,
            worker_middleware=[_stop_after_this_job],
        )
        await self._on_own_loop(work)

    async def drop_stalled_jobs(self, patience: float) -> None:
        """Delete the jobs that a worker took and never ended, so that `fill` can replace them."""
        jobs = self._app.job_manager
        for job in await self._on_own_loop(jobs.get_stalled_jobs(seconds_since_heartbeat=patience)):
            with suppress(StoreError):  # Another worker may have just deleted it.
                await self._on_own_loop(jobs.finish_job(job, Status.ABORTED, delete_job=True))

    async def _do_job(self, run: str) -> None:
        started = asyncio.run_coroutine_threadsafe(self._start(run), self._callers_loop)
        await asyncio.wrap_future(started)

    async def _on_own_loop(self, work: Awaitable[T]) -> T:
        with _as_store_errors(self._database):
            done = self._thread.submit(self._loop.run_until_complete, work)
            # A cancelled caller leaves the work to end, and `__aexit__` then waits behind it.
            return await asyncio.shield(asyncio.wrap_future(done))


async def _stop_after_this_job(job: Callable[[], Awaitable[T]], context: Any, worker: Any) -> T:
    worker.stop()
    return await job()


@contextmanager
def _as_store_errors(database: Database) -> Iterator[None]:
    try:
        yield
    except ConnectorException as error:
        raise database.explain(error.__cause__ or error) from None
