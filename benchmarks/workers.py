"""Four workers against one, and one of four killed midway: `[STUDIES]`, by default 1,000.

It starts its own PostgreSQL. The workers first take a few runs that are not timed. Times run from
when the rest are queued until the last has finished.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import psycopg

from benchmarks.command import THOLOS, check
from benchmarks.many_studies import CALLS_A_STUDY, write_sweep
from benchmarks.model_server import model_server
from tests.postgres import Postgres, running_postgres

# Four workers make 96 calls a second, which two cores carry beside the server and the database.
LATENCY = 0.5
CALLS_A_WORKER = 12


class Timed(NamedTuple):
    seconds: float
    repeated_calls: int
    takeover: float | None


def until(true: Callable[[], object]) -> float:
    """How long it took."""
    started = time.monotonic()
    while not true():
        if time.monotonic() - started > 3600:
            sys.exit("The workers have stalled.")
        time.sleep(0.2)
    return time.monotonic() - started


def race(postgres: Postgres, studies: int, workers: int, *, kill: bool = False) -> Timed:
    url = postgres.new_database()
    with (
        tempfile.TemporaryDirectory() as folder,
        model_server(LATENCY) as server,
        psycopg.connect(url, autocommit=True) as connection,
    ):

        def rows(query: str, *values: object) -> list[Any]:
            return [row[0] for row in connection.execute(query, values)]

        def finished() -> int:
            return rows("SELECT count(*) FROM runs WHERE status = 'finished'")[0]

        env = os.environ | {"THOLOS_HOME": folder, "THOLOS_DATABASE_URL": url}
        quiet = {"env": env, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        command = [*THOLOS, "worker", "--concurrency", str(CALLS_A_WORKER)]
        processes = [subprocess.Popen(command, **quiet) for _ in range(workers)]
        warm_up = 3 * workers  # a worker's first run waits for its imports

        def queue(repeats: int) -> None:
            sweep = str(write_sweep(folder, server.url, repeats))
            processes.append(
                subprocess.Popen([*THOLOS, "sweep", sweep, "--queue", "--no-wait"], **quiet)
            )
            until(lambda: rows("SELECT count(*) FROM runs WHERE queued OR epoch > 0") == [repeats])

        try:
            until(lambda: rows("SELECT to_regclass('workers')")[0])
            until(lambda: len(rows("SELECT id FROM workers")) == workers)
            queue(warm_up)
            until(lambda: finished() == warm_up)
            queue(warm_up + studies)
            started, takeover = time.monotonic(), None
            if kill:
                until(lambda: finished() >= warm_up + studies // 2)
                processes[0].kill()
                theirs = "SELECT id FROM runs WHERE owner_pid = %s AND status = 'running'"
                orphans = rows(theirs, processes[0].pid)
                assert orphans
                waiting = """SELECT id FROM runs WHERE id = ANY(%s) AND status = 'running'
                    AND (owner_pid IS NULL OR owner_pid = %s)"""
                takeover = until(lambda: not rows(waiting, orphans, processes[0].pid))
            until(lambda: not rows("SELECT id FROM runs WHERE status = 'running' LIMIT 1"))
            seconds = time.monotonic() - started
        finally:
            for process in processes:
                process.terminate()
                process.wait()
        if finished() != (total := warm_up + studies):
            sys.exit(f"Only {finished()} of {total} runs finished.")
        return Timed(seconds, server.calls() - total * CALLS_A_STUDY, takeover)


if __name__ == "__main__":
    studies = int(sys.argv[1]) if sys.argv[1:] else 1000
    with running_postgres() as postgres:
        four = race(postgres, studies, 4)
        print(f"Four workers: {four.seconds:.0f} s", flush=True)
        killed = race(postgres, studies, 4, kill=True)
        print(f"Four, with one killed: {killed.seconds:.0f} s, and every run finished", flush=True)
        one = race(postgres, studies, 1)
        print(f"One worker: {one.seconds:.0f} s, or {one.seconds / four.seconds:.2f} times as long")
    met = [
        check("Four workers' time, over one's", four.seconds / one.seconds, round(1 / 3.5, 4), "x"),
        check("Calls repeated with none killed", one.repeated_calls + four.repeated_calls, 0, ""),
        check("From the kill until others have all its runs", killed.takeover, 60, "s"),
        check("Calls repeated after the kill", killed.repeated_calls, CALLS_A_WORKER, ""),
    ]
    sys.exit(not all(met))
