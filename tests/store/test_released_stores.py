"""A whole store of tables 0005, and its backup of format 1. Never edit these fixtures."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import tholos
from tholos.store.database import home

FIXTURES = Path(__file__).with_name("formats")


def load_tables(server):
    """The stored runs' model server is replaced by one that is running."""
    script = (FIXTURES / "tables-0005.sql").read_text(encoding="utf-8")
    home().mkdir()
    with closing(sqlite3.connect(home() / "tholos.db")) as connection:
        connection.executescript(re.sub(r"http://127.0.0.1:\d+/v1", server.url, script))


@pytest.mark.parametrize("form", ["tables", "backup"])
def test_a_store_opens_with_its_sweep_its_people_and_its_fork(server, form):
    if form == "tables":
        load_tables(server)
    else:
        tholos.restore(FIXTURES / "backup-1.zip")

    fork, parent, people, *swept = tholos.list_runs()
    assert [run.status for run in (fork, parent, people)] == ["failed", "finished", "waiting"]
    assert len(swept) == 2 and swept[0].sweep == swept[1].sweep
    assert tholos.export(swept[0].sweep, "sweep.csv").read_text().count("finished") == 2
    states = [(each.name, each.state) for each in tholos.invitations(people.id)]
    assert states[:2] == [("Ada Quill", "finished"), ("Bo Marlowe", "started")]

    after = tholos.resume(fork.id, base_url=server.url, progress=False)

    assert (after.status, after.rounds[0]) == ("finished", tholos.show(parent.id).rounds[0])


def test_a_stored_address_gets_the_key_only_once_it_is_trusted(server, monkeypatch):
    monkeypatch.setenv("THOLOS_API_KEY", "planted-key")
    load_tables(server)

    tholos.resume("last", progress=False)
    assert server.calls and "planted-key" not in str([call.headers for call in server.calls])

    tholos.resume("last", trust=True, progress=False)
    tholos.extend("last", progress=False)
    assert server.calls[-1].headers["authorization"] == "Bearer planted-key"
