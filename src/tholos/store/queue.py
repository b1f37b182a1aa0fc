"""The queue of runs for workers, kept by procrastinate in the store's PostgreSQL.

A job holds a run's id and nothing else, and is only a ticket. What is left to do is read from the
runs: each that is `queued` and running, with no runner and no job, is given a new one. So a job
that is lost, stale or ended early does no harm, and a backup needs none of them.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from procrastinate.jobs import Job, Status
from procrastinate.schema import SchemaManager
from sqlalchemy import Connection, column, exists, func, select, table

from tholos.errors import TholosError
from tholos.store import workers
from tholos.store.connector import jobs_in
from tholos.store.database import Database
from tholos.store.liveness import NOBODY, RUN_ROWS, has_runner
from tholos.store.tables import runs

_QUEUE = "tholos"
_FILLING_LOCK = int.from_bytes(b"tholos-q")
_JOBS = table("procrastinate_jobs", column("queueing_lock"))
_HAS_SCHEMA = select(func.to_regclass(_JOBS.name).is_not(None))
_WITHOUT_A_JOB = RUN_ROWS.where(
    runs.c.queued, runs.c.status == "running", ~exists().where(_JOBS.c.queueing_lock == runs.c.id)
).order_by(runs.c.number)


class Dismissed(TholosError):
    """The others gave this worker up for dead, and its runs are back in the queue."""


class Ticket(NamedTuple):
    job: int
    run: str


def install(database: Database) -> None:
    """Applying procrastinate's schema twice is an error, so it is looked for under a lock."""
    with database.migrating() as connection:
        if not connection.scalar(_HAS_SCHEMA):
            connection.connection.cursor().execute(SchemaManager.get_schema())


def add(database: Database, ids: Sequence[str]) -> None:
    """Hand runs to the workers. Those that they have already are left as they are."""
    with database.writing() as connection:
        fresh = runs.update().where(runs.c.id == func.any(list(ids)), ~runs.c.queued)
        connection.execute(fresh.where(runs.c.status == "running").values(queued=True))
    with database.queueing() as connection:
        _fill(connection)


async def join(database: Database, label: str, concurrency: int, patience: float) -> int:
    """Returns the new worker's id."""
    with database.queueing() as connection:
        id = await jobs_in(connection).register_worker()
        workers.add(connection, id, label, concurrency, patience)
    return id


async def leave(database: Database, worker: int) -> None:
    with database.queueing() as connection:
        await _dismiss(connection, worker)
        _fill(connection)


async def take(database: Database, worker: int) -> Ticket | None:
    with database.queueing() as connection:
        _hold(connection, worker)
        job = await jobs_in(connection).fetch_job([_QUEUE], worker)
    return Ticket(job.id, str(job.task_kwargs["run"])) if job and job.id else None


async def hand_in(database: Database, worker: int, ticket: Ticket, *, for_good: bool) -> None:
    """End the job. A run that is still running gets another, unless it leaves `for_good`.

    One that is paused or has failed stays the workers', for when it is resumed.
    """
    with database.queueing() as connection:
        _hold(connection, worker)
        run = runs.update().filter_by(id=ticket.run)
        # Still the runner, where the database was away as it let go.
        connection.execute(run.filter_by(worker=worker).values(NOBODY))
        leaving = run if for_good else run.where(runs.c.status.in_(("finished", "cancelled")))
        connection.execute(leaving.values(queued=False))
        if await jobs_in(connection).list_jobs_async(id=ticket.job):  # this may be a second try
            await _end(connection, ticket.job)


async def tidy(database: Database, worker: int, held: Collection[Ticket]) -> int:
    """Dismiss the workers that have fallen silent, and give a job to each run that needs one.

    Returns how many were dismissed.
    """
    with database.queueing() as connection:
        _hold(connection, worker)
        # The answer to a `take` can be lost with its connection.
        await _end_jobs_of(connection, worker, but={ticket.job for ticket in held})
        silent = [id for id in workers.silent(connection) if id != worker]
        for id in silent:
            await _dismiss(connection, id)
        _fill(connection)
    return len(silent)


def _hold(connection: Connection, worker: int) -> None:
    if not workers.hold(connection, worker):
        raise Dismissed("This worker was silent for too long, so its runs went to others.")


async def _dismiss(connection: Connection, worker: int) -> None:
    workers.remove(connection, worker)
    await _end_jobs_of(connection, worker)
    await jobs_in(connection).unregister_worker(worker)


async def _end_jobs_of(connection: Connection, worker: int, but: Collection[int] = ()) -> None:
    for job in await jobs_in(connection).list_jobs_async(worker_id=worker, status="doing"):
        if job.id and job.id not in but:
            await _end(connection, job.id)


async def _end(connection: Connection, job: int) -> None:
    await jobs_in(connection).finish_job_by_id_async(job, Status.SUCCEEDED, delete_job=True)


def _fill(connection: Connection) -> None:
    """Skipped while another process is at it: the next `tidy` finds what that one misses."""
    if not connection.scalar(select(func.pg_try_advisory_xact_lock(_FILLING_LOCK))):
        return
    jobs = [
        Job(
            queue=_QUEUE,
            task_name="advance",
            task_kwargs={"run": row.id},
            lock=None,
            queueing_lock=row.id,
            priority=int(row.last_seq > 1),  # a run that has begun goes first
        )
        for row in connection.execute(_WITHOUT_A_JOB)
        if not has_runner(row)
    ]
    if jobs:
        jobs_in(connection).batch_defer_jobs(jobs)
