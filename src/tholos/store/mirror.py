"""A run that is kept in step with its log, for a process that reads and writes it often.

Only new events are folded, so a decision costs the same however long the log is.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from threading import RLock
from typing import Any

from sqlalchemy import Connection, Row

from tholos.record.events import Event
from tholos.record.run import Run
from tholos.store import log
from tholos.store.database import Database


class Mirror:
    def __init__(self, database: Database, id: str) -> None:
        self.database, self.id = database, id
        self._run: Run | None = None
        self._seq = 0
        self._lock = RLock()

    @contextmanager
    def current(self) -> Iterator[Run]:
        """The run, which no other thread changes until the block ends."""
        with self._lock:
            with self.database.reading() as connection:
                run, _ = self._catch_up(connection)
            yield run

    def append(self, plan: Callable[[Run], Sequence[Event]]) -> None:
        """Append what `plan` makes of the run, with no other write in between."""
        # The first fold may be long, so it is done before the store is locked.
        with self.current(), self.database.writing() as connection:
            run, row = self._catch_up(connection)
            if new := plan(run):
                log.append(connection, row, log.stamp(new))

    def _catch_up(self, connection: Connection) -> tuple[Run, Row[Any]]:
        row = log.run_row(connection, self.id)
        if self._run is None:
            self._run = log.fold_row(connection, row)
        elif row.last_seq > self._seq:
            for _, event in log.read(connection, self.id, after=self._seq):
                self._run.apply(event)
        self._seq = row.last_seq
        return self._run, row
