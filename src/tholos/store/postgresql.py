"""The store in PostgreSQL, where writers of different runs do not wait for one another.

A write begins by locking its run's row, or the table of runs. It is READ COMMITTED, so that it
then sees all that was written while it waited. No message holds the URL's password.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from sqlalchemy import URL, Connection, bindparam, create_engine, func, make_url, select
from sqlalchemy.event import listen
from sqlalchemy.exc import ArgumentError

from tholos.errors import InputError
from tholos.store.tables import metadata, runs

if TYPE_CHECKING:
    import psycopg

CONNECTIONS = 16
"""For a whole process. Its other threads wait, so five processes fit a server's usual 100."""
FROZEN_AFTER = "60s"
"""A process that stands still this long with a run locked loses its connection, and the lock."""
_BUSY_SECONDS = 30
_SCHEMES = ("postgres", "postgresql", "postgresql+psycopg")
_MIGRATION_LOCK = int.from_bytes(b"tholos")
_LOCK_NOT_AVAILABLE = "55P03"
_LOCK_RUN = (
    select(func.set_config("idle_in_transaction_session_timeout", bindparam("patience"), True))
    .where(runs.c.id == bindparam("run"))
    .with_for_update()
)


def parse_url(text: str) -> URL:
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        url = None
    # With a second @, the end of the password would be taken for the host, and shown as such.
    if url is None or url.drivername not in _SCHEMES or text.count("@") > 1:
        raise InputError(
            "THOLOS_DATABASE_URL must be like postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with "
            "%40 for an @ in the user or password. Unset it to keep runs in an SQLite file."
        )
    return url.set(drivername="postgresql+psycopg")


class PostgreSQL:
    def __init__(self, url: URL) -> None:
        self.name = str(URL.create("postgresql", url.username, None, url.host, url.port))
        self.name += f"/{url.database or ''}"
        usual = {"connect_timeout": "10", "application_name": "tholos"}
        try:
            self.engine = create_engine(
                url.set(query={**usual, **url.query, "client_encoding": "utf8"}),
                isolation_level="READ COMMITTED",
                hide_parameters=True,
                pool_size=CONNECTIONS,
                max_overflow=0,
                pool_timeout=_BUSY_SECONDS,
                pool_pre_ping=True,  # a server outlives its database's restarts
            )
        except ImportError:
            raise InputError(
                "THOLOS_DATABASE_URL needs PostgreSQL's driver. Install Tholos with its extra "
                "`postgres`, or run: pip install 'psycopg[binary]'"
            ) from None
        except ArgumentError:
            raise InputError(
                "THOLOS_DATABASE_URL has hosts or ports after its ? that cannot be read. Write "
                "each as host=HOST:PORT."
            ) from None
        listen(self.engine, "connect", _configure)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self.engine.begin() as connection:
            connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield connection

    @contextmanager
    def writing(self, run: str | None) -> Iterator[Connection]:
        with self.engine.begin() as connection:
            if run is None:  # this mode lets reads through, but no lock on a row
                connection.exec_driver_sql("LOCK TABLE runs IN EXCLUSIVE MODE")
            else:
                connection.execute(_LOCK_RUN, {"run": run, "patience": FROZEN_AFTER}).close()
            yield connection

    @contextmanager
    def migrating(self) -> Iterator[Connection]:
        """There may be no table to lock yet."""
        with self.engine.begin() as connection:
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})").close()
            yield connection

    def drop_deleted_pages(self) -> None:
        """Not FULL, which stops all reads and writes. The planner's statistics quote rows too."""
        with self.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            tables = ", ".join(metadata.tables)
            connection.exec_driver_sql(f"VACUUM (ANALYZE, SKIP_LOCKED) {tables}")

    def explain(self, error: BaseException) -> str:
        if getattr(error, "sqlstate", None) == _LOCK_NOT_AVAILABLE:
            return "another write, such as a restore, has kept it busy. Try again in a moment."
        cause = str(error).partition("\n")[0].rstrip(".")  # the later lines quote rows
        return (
            f"{cause}. Check THOLOS_DATABASE_URL, that the server is up, and that the user owns "
            "the database."
        )


def _configure(connection: "psycopg.Connection[Any]", _: object) -> None:
    encoding = connection.info.parameter_status("server_encoding")
    if encoding not in ("UTF8", "SQL_ASCII"):  # the second keeps any bytes as they come
        raise InputError(
            f"The database in THOLOS_DATABASE_URL is in {encoding}, which cannot hold all text. "
            "Make one with: createdb --encoding UTF8 --template template0"
        )
    connection.execute(f"SET lock_timeout = '{_BUSY_SECONDS}s'")
    connection.commit()
