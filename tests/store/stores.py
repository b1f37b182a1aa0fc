"""What the store's tests do to it directly."""

import os
import secrets
from contextlib import closing

from tests.conftest import PANEL, QUESTION
from tholos.people import outbox
from tholos.people.letters import Wording
from tholos.runs.events import Created
from tholos.store import log
from tholos.store.database import Database, home, open_database
from tholos.store.postgresql import parse_url
from tholos.study.schema import Study


def unopened():
    """The store as it is, with its own connections, as another process has it."""
    home().mkdir(exist_ok=True)
    url = os.environ.get("THOLOS_DATABASE_URL")
    return closing(Database(parse_url(url) if url else home() / "tholos.db"))


def execute(statement):
    with unopened() as database, database.writing() as connection:
        result = connection.exec_driver_sql(statement)
        return result.all() if result.returns_rows else None


def bare_run(id, identities={}):  # noqa: B006
    created = Created(release="0", study=Study(question=QUESTION, panel=PANEL), seed=1)
    with open_database() as database:
        log.create(database, id, log.stamp([created]), identities)
    return id


def ignore(run, event):
    pass


def queue(study, purpose="invitation"):
    wording = Wording("For {name}", "Dear {name},\n{link}")
    outbox.queue(study.mirror, secrets.token_hex(), 1, purpose, wording, "https://example.org")
