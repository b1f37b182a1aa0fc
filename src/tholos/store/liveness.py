"""Tell whether a run's runner is still there. `interrupted` is derived from this, never stored.

A runner on this machine is alive as long as its process, and one elsewhere until its heartbeat is
30 seconds old. Machines' clocks differ, so heartbeats are written and judged on the database's.
"""

import os
import socket
from typing import Any

import psutil
from sqlalchemy import Connection, Float, Row, select
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from tholos.store.tables import runs, workers

_SILENT_SECONDS = 30


class _Now(FunctionElement[float]):
    type = Float()
    inherit_cache = True


@compiles(_Now)
def _seconds_since_1970(element: _Now, compiler: SQLCompiler, **_: Any) -> str:
    if compiler.dialect.name == "sqlite":
        return "((julianday('now') - 2440587.5) * 86400)"
    return "date_part('epoch', statement_timestamp())"


NOW = _Now().label("now")
_CLOCK = select(NOW)
_LEASE = select(workers.c.alive_until).where(workers.c.id == runs.c.worker).scalar_subquery()
RUN_ROWS = select(runs, NOW, _LEASE.label("worker_until"))
"""Selects runs with all the columns that `has_runner` needs."""
NOBODY = dict.fromkeys(("owner_host", "owner_pid", "owner_started", "heartbeat", "worker"))


def now(connection: Connection) -> float:
    return connection.execute(_CLOCK).scalar_one()


def this_process(connection: Connection) -> dict[str, Any]:
    return {
        "owner_host": socket.gethostname(),
        "owner_pid": os.getpid(),
        "owner_started": _started(psutil.Process()),
        "heartbeat": now(connection),
    }


def is_this_process(run: Row[Any]) -> bool:
    return (run.owner_host, run.owner_pid) == (socket.gethostname(), os.getpid())


def has_runner(run: Row[Any]) -> bool:
    """Return whether the runner is alive. A worker may freeze, so only its lease counts."""
    if run.worker is None:
        return has_live_process(run)
    return run.worker_until is not None and bool(run.now < run.worker_until)


def has_live_process(row: Row[Any]) -> bool:
    """Return whether the process that `this_process` wrote to the row lives. Select `NOW` too."""
    if row.owner_pid is None:
        return False
    if row.owner_host != socket.gethostname():
        return bool(row.now - row.heartbeat < _SILENT_SECONDS)
    try:
        process = psutil.Process(row.owner_pid)
        # The start time tells the runner from a later process that was given its id.
        same = abs(_started(process) - row.owner_started) < 2
        return bool(same and process.status() != psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False
    except psutil.AccessDenied:
        return True


def _started(process: psutil.Process) -> float:
    # Linux counts from boot, so its absolute start times shift when the clock is set.
    return process.create_time() - (psutil.boot_time() if psutil.LINUX else 0)
