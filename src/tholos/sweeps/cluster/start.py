"""Work through the queue of runs, beside other workers on any machines."""

from importlib.util import find_spec

from tholos.engine.threads import run_to_end
from tholos.errors import InputError
from tholos.store.database import Database, open_database


def worker(*, concurrency: int = 16, patience: float = 30, progress: bool = True) -> None:
    """Advance the runs that `sweep(queue=True)` has queued, until Ctrl-C hands them back.

    `concurrency` is the most calls in flight. After `patience` seconds with no heartbeat from
    this worker, the others take its runs. Keys come from this process's environment.
    """
    if concurrency < 1 or not 1 <= patience <= 86_400:
        raise InputError("Give a --concurrency of 1 or more, and a --patience of 1 to 86400 s.")
    with open_database() as database:
        open_queue(database)
        from tholos.sweeps.cluster.worker import Worker

        run_to_end(Worker(database, concurrency, patience, progress).work())


def open_queue(database: Database) -> None:
    """Create the queue's tables, or raise `InputError` without PostgreSQL or procrastinate."""
    database.require_postgresql()
    if not find_spec("procrastinate"):
        raise InputError(
            "Workers and their queue need procrastinate. Install Tholos with its extra `cluster`: "
            "pip install '.[cluster]'"
        )
    from tholos.store import queue

    queue.install(database)
