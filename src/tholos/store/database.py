"""Open the store, on SQLite or PostgreSQL, and run transactions on it.

A read sees one moment. A write holds its lock before it reads, so what it checks stays true until
it commits.
"""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock

import platformdirs
from sqlalchemy import URL, Connection, exc, inspect

from tholos.errors import InputError, TholosError
from tholos.store.leftovers import clear_at_start
from tholos.store.postgresql import PostgreSQL, parse_url
from tholos.store.sqlite import SQLite
from tholos.store.tables import REVISION, Append, metadata


class StoreError(TholosError):
    """The database failed, through no fault of the request."""


def home() -> Path:
    folder = os.environ.get("THOLOS_HOME") or platformdirs.user_data_dir("tholos", False)
    return Path(folder).expanduser().absolute()


def uploads_of(run: str) -> Path:
    """Return the folder of a run's uploaded evidence, which is deleted with the run."""
    return home() / "uploads" / run


class Database:
    def __init__(self, location: Path | URL) -> None:
        self._backend = SQLite(location) if isinstance(location, Path) else PostgreSQL(location)
        self.name = self._backend.name
        """The store's location, with no password."""
        self.started = False
        """Whether this process has cleared up after killed ones, which it does once."""

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._explained(), self._backend.reading() as connection:
            yield connection

    @contextmanager
    def writing(self, run: str | None = None) -> Iterator[Connection]:
        """Open a transaction that no other write interleaves with.

        Name the run if only its rows are touched, so that writes to other runs need not wait.
        """
        with self._explained(), self._backend.writing(run) as connection:
            yield connection

    # These two run for every call to a model. They go straight to the driver, as SQLAlchemy's
    # work on a statement costs several times the statement.

    def stands_at(self, run: str, epoch: int, seq: int) -> bool:
        """Return whether the run surely has this epoch, and its log ends at this number."""
        with self._explained():
            return self._backend.stands_at(run, epoch, seq)

    def append_at(self, new: Append) -> bool:
        """Append durably, and return True, if the run `stands_at` the given epoch and `seq`.

        After False the events may still be there, as a connection can be lost during the commit.
        """
        with self._explained():
            return self._backend.append_at(new)

    @contextmanager
    def queueing(self) -> Iterator[Connection]:
        """Open a transaction that takes its own locks as it goes. Only PostgreSQL has a queue."""
        with self._explained(), self.require_postgresql().queueing() as connection:
            yield connection

    def require_postgresql(self) -> PostgreSQL:
        if not isinstance(self._backend, PostgreSQL):
            raise InputError(
                "Workers and their queue need PostgreSQL. Set THOLOS_DATABASE_URL to the same "
                "database on every machine, or run the sweep in one process, without --queue."
            )
        return self._backend

    @contextmanager
    def migrating(self) -> Iterator[Connection]:
        """Open a transaction for changing the tables, which one process does at a time."""
        with self._explained(), self._backend.migrating() as connection:
            yield connection

    def bring_up_to_date(self) -> None:
        with self.reading() as connection:
            if revision_of(connection) == REVISION:
                return
        with self.migrating() as connection:
            bring_up_to_date(connection)

    def drop_deleted_pages(self) -> None:
        """Clear what the database still keeps of deleted rows. Call it outside a transaction."""
        with self._explained():
            self._backend.drop_deleted_pages()

    def close(self) -> None:
        self._backend.close()

    def explain(self, error: BaseException) -> StoreError:
        """Return the error to show for one that the database's driver raised."""
        why = self._backend.explain(error)
        return StoreError(f"The store at {self.name} cannot be used: {why}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (exc.DBAPIError, self._backend.engine.dialect.loaded_dbapi.Error) as error:
            raise self.explain(getattr(error, "orig", None) or error) from None
        except exc.TimeoutError:
            raise StoreError(f"The store at {self.name} is busy. Try again in a moment.") from None


@contextmanager
def open_database() -> Iterator[Database]:
    folder = home()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot keep runs in {folder}: {error.strerror}. Set THOLOS_HOME to another folder."
        ) from None
    url = os.environ.get("THOLOS_DATABASE_URL", "").strip()
    with _shared(parse_url(url) if url else folder / "tholos.db") as database:
        database.bring_up_to_date()
        if not database.started:
            database.started = True
            clear_at_start(folder, database)
        yield database


_open: dict[tuple[int, Path | URL], Database] = {}
_users: Counter[Database] = Counter()
_opening = RLock()  # The garbage collector may close an abandoned block at any moment.


@contextmanager
def _shared(location: Path | URL) -> Iterator[Database]:
    """Yield the process's one `Database` for this location, so that all users share its pool."""
    key = (os.getpid(), location)  # A forked child must not speak on its parent's connections.
    with _opening:
        database = _open[key] = _open.get(key) or Database(location)
        _users[database] += 1
    try:
        yield database
    finally:
        with _opening:
            _users[database] -= 1
            if not _users[database]:
                del _users[database], _open[key]
                database.close()


def revision_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def bring_up_to_date(connection: Connection) -> None:
    revision = revision_of(connection)
    if revision is None:
        # A new store skips Alembic, whose import would delay a first run's first request.
        metadata.create_all(connection, checkfirst=False)
        connection.exec_driver_sql("CREATE TABLE alembic_version (version_num TEXT PRIMARY KEY)")
        connection.exec_driver_sql(f"INSERT INTO alembic_version VALUES ('{REVISION}')")
    elif revision != REVISION:
        migrate(connection)


def migrate(connection: Connection, to: str = "head") -> None:
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    config = Config(attributes={"connection": connection})
    scripts = str(Path(__file__).with_name("migrations"))
    config.set_main_option("script_location", scripts.replace("%", "%%"))
    try:
        command.upgrade(config, to)
    except CommandError:
        raise TholosError(
            "This store was written by a newer release of Tholos. Upgrade Tholos to open it."
        ) from None
