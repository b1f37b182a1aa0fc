"""Bring a store's tables up to date, whichever release made them."""

from pathlib import Path

from sqlalchemy import Connection, inspect

from tholos.errors import TholosError
from tholos.store.tables import REVISION, metadata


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
