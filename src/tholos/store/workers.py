"""The workers that are alive. Each holds a lease, which its heartbeat renews.

A worker is dismissed by deleting its row. Whatever it does in its own name first `hold`s that
row, so one that was given up for dead can take no run and finish no job.
"""

import os
import socket
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, func, select, text

from tholos.store.liveness import NOBODY, NOW, RUN_ROWS, has_runner
from tholos.store.tables import runs, workers

_HOLD = (
    select(workers.c.id)
    .where(workers.c.id == bindparam("worker"))
    .with_for_update(read=True, key_share=True)  # the heartbeat gets through, a dismissal does not
)
_CUT_OFF = text(
    """SELECT pg_terminate_backend(connected.pid)
    FROM workers JOIN pg_stat_activity AS connected ON application_name = label
    WHERE alive_until < date_part('epoch', statement_timestamp())
    AND label <> current_setting('application_name')
    AND datname = current_database() AND usename = current_user"""
)


class LiveWorker(NamedTuple):
    host: str
    pid: int
    concurrency: int
    runs: int


def add(connection: Connection, id: int, label: str, concurrency: int, patience: float) -> None:
    row = {"id": id, "host": socket.gethostname(), "pid": os.getpid(), "label": label}
    lease = {"concurrency": concurrency, "alive_until": NOW + patience}
    connection.execute(workers.insert().values(row | lease))


def renew(connection: Connection, id: int, patience: float) -> None:
    connection.execute(workers.update().filter_by(id=id).values(alive_until=NOW + patience))


def hold(connection: Connection, id: int) -> bool:
    """Keep the worker from being dismissed until the commit. False where it already has been."""
    return connection.scalar(_HOLD, {"worker": id}) is not None


def cut_off_the_silent(connection: Connection) -> None:
    """End their connections: one that froze inside a transaction still holds its locks."""
    connection.execute(_CUT_OFF).close()


def silent(connection: Connection) -> Sequence[int]:
    """Those whose lease has run out, locked for `remove`."""
    query = select(workers.c.id).where(workers.c.alive_until < NOW)
    return connection.scalars(query.with_for_update(skip_locked=True)).all()


def remove(connection: Connection, id: int) -> None:
    """Its runs get a new epoch at once, so if it wakes it starts no call, even in a run that
    nobody has taken yet."""
    connection.execute(workers.delete().filter_by(id=id))
    connection.execute(runs.update().filter_by(worker=id).values(epoch=runs.c.epoch + 1, **NOBODY))


def alive(connection: Connection) -> list[LiveWorker]:
    """Oldest first."""
    query = (
        select(workers.c.host, workers.c.pid, workers.c.concurrency, func.count(runs.c.id))
        .outerjoin_from(workers, runs, runs.c.worker == workers.c.id)
        .where(workers.c.alive_until >= NOW)
        .group_by(workers.c.id)
        .order_by(workers.c.id)
    )
    return [LiveWorker(*row) for row in connection.execute(query)]


def awaited_by(connection: Connection) -> int:
    """How many runs wait for a worker."""
    going = connection.execute(RUN_ROWS.where(runs.c.queued, runs.c.status == "running"))
    return sum(not has_runner(run) for run in going)
