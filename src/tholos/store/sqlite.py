"""The store as one SQLite file, which has one writer at a time.

A write takes the lock before it reads: a transaction that reads first fails at once on a busy
file, whatever the timeout.
"""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from threading import Lock

from sqlalchemy import URL, Connection, create_engine
from sqlalchemy.event import listen

from tholos.store.tables import Append

_BUSY_SECONDS = 30
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_POSITION = "SELECT epoch, last_seq FROM runs WHERE id = ?"
_MOVE_ON = """UPDATE runs SET last_seq = last_seq + ?, status = coalesce(?, status)
    WHERE id = ? AND epoch = ? AND last_seq = ?"""
_INSERT = "INSERT INTO events (run_id, seq, at, data) VALUES (?, ?, ?, ?)"


class SQLite:
    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self.engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": _BUSY_SECONDS, "isolation_level": None},
            hide_parameters=True,
            pool_size=16,
            max_overflow=-1,
        )
        listen(self.engine, "connect", _configure)
        # SQLite's own wait is a series of ever longer sleeps, in which a thread can starve.
        self._turn = Lock()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self.engine.begin() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def writing(self, run: str | None) -> Iterator[Connection]:
        with self._my_turn(), self.engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def stands_at(self, run: str, epoch: int, seq: int) -> bool:
        with closing(self.engine.raw_connection()) as connection:
            found = connection.cursor().execute(_POSITION, (run,)).fetchall()
            return bool(found == [(epoch, seq)])

    def append_at(self, new: Append) -> bool:
        run, epoch, seq, at, data, status, flush = new
        # The pool rolls back what is not committed.
        with self._my_turn(), closing(self.engine.raw_connection()) as connection:
            cursor = connection.cursor()
            try:
                if not flush:
                    cursor.execute("PRAGMA synchronous=NORMAL")
                cursor.execute("BEGIN IMMEDIATE")
                cursor.execute(_MOVE_ON, (len(data), status, run, epoch, seq))
                if not cursor.rowcount:
                    return False
                rows = [(run, n, at, event) for n, event in enumerate(data, seq + 1)]
                cursor.executemany(_INSERT, rows)
                connection.commit()
                return True
            finally:
                if not flush:
                    connection.rollback()  # The setting cannot change within a transaction.
                    cursor.execute("PRAGMA synchronous=FULL")

    @contextmanager
    def _my_turn(self) -> Iterator[None]:
        my_turn = self._turn.acquire(timeout=_BUSY_SECONDS)
        try:
            yield
        finally:
            if my_turn:
                self._turn.release()

    def migrating(self) -> AbstractContextManager[Connection]:
        return self.writing(None)

    def drop_deleted_pages(self) -> None:
        """Truncate the write-ahead log, in which deleted text lingers."""
        with self.engine.begin() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").close()

    def close(self) -> None:
        self.engine.dispose()

    def explain(self, error: BaseException) -> str:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in _DAMAGED:
            return (
                f"{error}. Stop Tholos, move tholos.db and any tholos.db-wal out of THOLOS_HOME, "
                "and run `tholos restore FILE` on a backup."
            )
        if code == sqlite3.SQLITE_BUSY:
            return "another write, such as a restore, has kept it busy. Try again in a moment."
        return (
            f"{error}. Check its disk's free space and its permissions, or set THOLOS_HOME to "
            "another folder."
        )


def _configure(connection: sqlite3.Connection, _: object) -> None:
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            break
        except sqlite3.OperationalError as error:
            # Switching a new file to WAL does not wait for others that do the same.
            if "locked" not in str(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
    for pragma in ("synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
