"""Renew a worker's lease, on a thread of its own.

The event loop may be waiting for a lock that a frozen worker holds. So this thread, which waits
for none, is also the one that ends such a worker's connections.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from tholos.store import workers
from tholos.store.database import Database, StoreError

BEATS_PER_PATIENCE = 10


@contextmanager
def beating(
    database: Database, patience: float, worker: Callable[[], int | None]
) -> Iterator[None]:
    """`worker` gives the id as it is now: one that was dismissed joins again under another."""
    stopped = threading.Event()

    def beat() -> None:
        while not stopped.wait(patience / BEATS_PER_PATIENCE):
            if id := worker():
                # The worker's own loop says when the database is away.
                with suppress(StoreError), database.queueing() as connection:
                    workers.cut_off_the_silent(connection)
                    workers.renew(connection, id, patience)

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join(1)
