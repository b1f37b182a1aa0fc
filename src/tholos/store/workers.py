"""The workers that are alive. Each holds a lease, which its heartbeat renews.

A worker is dismissed by deleting its row. Whatever a worker does in its own name first calls
`hold` on that row, so a worker that was given up for dead can neither take a run nor hand one in.
"""

import os
import socket
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, func, select, text

from tholos.errors import TholosError
from tholos.store.database import Database
from tholos.store.liveness import NOBODY, NOW, RUN_ROWS, has_runner
from tholos.store.tables import runs, workers

_HOLD = (
    select(workers.c.id)
    .where(workers.c.id == bindparam("worker"))
    .with_for_update(read=True, key_share=True)  # This blocks a dismissal, but not a heartbeat.
)
_SILENT = select(workers.c.id).where(workers.c.alive_until < NOW).with_for_update(skip_locked=True)
_DISCONNECT_THE_SILENT = text(
    """SELECT pg_terminate_backend(connected.pid)
    FROM workers JOIN pg_stat_activity AS connected ON application_name = label
    WHERE alive_until < date_part('epoch', statement_timestamp())
    AND label <> current_setting('application_name')
    AND datname = current_database() AND usename = current_user"""
)


class Dismissed(TholosError):
    """The others gave this worker up for dead, and its runs are back in the queue."""


class LiveWorker(NamedTuple):
    host: str
    pid: int
    concurrency: int
    runs: int


def join(database: Database, label: str, concurrency: int, patience: float) -> int:
    """Add this process as a worker, and return its id."""
    with database.queueing() as connection:
        id: int = connection.scalar(select(func.txid_current()))  # These only ever rise.
        row = {"id": id, "host": socket.gethostname(), "pid": os.getpid(), "label": label}
        lease = {"concurrency": concurrency, "alive_until": NOW + patience}
        connection.execute(workers.insert().values(row | lease))
    return id


def beat(database: Database, id: int, patience: float) -> None:
    """Renew the lease, and disconnect silent workers, which may have frozen holding locks."""
    with database.queueing() as connection:
        connection.execute(_DISCONNECT_THE_SILENT).close()
        connection.execute(workers.update().filter_by(id=id).values(alive_until=NOW + patience))


def hand_in(database: Database, id: int, run: str, *, unqueue: bool) -> None:
    """Let go of a run. It leaves the queue with `unqueue`, or if it is finished or cancelled.

    A paused or failed run stays queued, so that the workers get it back when it is resumed.
    """
    with database.queueing() as connection:
        _hold_or_raise(connection, id)
        update = runs.update().filter_by(id=run)
        # The row still names this worker if the database was away when the run stopped.
        connection.execute(update.filter_by(worker=id).values(NOBODY))
        ended = runs.c.status.in_(("finished", "cancelled"))
        leaving = runs.c.worker.is_(None) if unqueue else ended
        connection.execute(update.where(leaving).values(queued=False))


def leave(database: Database, id: int) -> None:
    with database.queueing() as connection:
        _remove(connection, id)


def dismiss_the_silent(database: Database, id: int) -> int:
    """Remove the other workers whose leases have run out, and return how many there were."""
    with database.queueing() as connection:
        _hold_or_raise(connection, id)
        silent = connection.scalars(_SILENT.where(workers.c.id != id)).all()
        for other in silent:
            _remove(connection, other)
    return len(silent)


def hold(connection: Connection, id: int) -> bool:
    """Keep the worker from being dismissed until the commit. Return False if it already was."""
    return connection.scalar(_HOLD, {"worker": id}) is not None


def alive(connection: Connection) -> list[LiveWorker]:
    """Return the workers whose leases hold, oldest first."""
    query = (
        select(workers.c.host, workers.c.pid, workers.c.concurrency, func.count(runs.c.id))
        .outerjoin_from(workers, runs, runs.c.worker == workers.c.id)
        .where(workers.c.alive_until >= NOW)
        .group_by(workers.c.id)
        .order_by(workers.c.id)
    )
    return [LiveWorker(*row) for row in connection.execute(query)]


def awaited_by(connection: Connection) -> int:
    """Return how many runs wait for a worker."""
    going = connection.execute(RUN_ROWS.where(runs.c.queued, runs.c.status == "running"))
    return sum(not has_runner(run) for run in going)


def _hold_or_raise(connection: Connection, id: int) -> None:
    if not hold(connection, id):
        raise Dismissed("This worker was silent for too long, so its runs went to others.")


def _remove(connection: Connection, id: int) -> None:
    connection.execute(workers.delete().filter_by(id=id))
    # The new epoch stops a worker that wakes from starting a call, even in a run that nobody has
    # taken yet.
    connection.execute(runs.update().filter_by(worker=id).values(epoch=runs.c.epoch + 1, **NOBODY))
