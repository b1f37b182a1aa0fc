"""What only PostgreSQL has: a URL, a driver, connections, and a lock for each run."""

import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import tholos
from tests.postgres import free_port
from tests.store.stores import bare_run, execute, ignore, unopened
from tholos.runs.events import Warned
from tholos.store import log, people, postgresql
from tholos.store.database import StoreError, home, open_database
from tholos.store.runner import take_run
from tholos.study.identities import Identity

OURS = "FROM pg_stat_activity WHERE application_name = 'tholos'"


@pytest.fixture(autouse=True)
def url(isolated, use_store):
    use_store("postgresql")
    return os.environ["THOLOS_DATABASE_URL"]


def test_either_form_of_url_takes_the_place_of_the_file(url, monkeypatch):
    bare_run("aa")
    monkeypatch.setenv("THOLOS_DATABASE_URL", url.replace("postgresql:", "postgres:"))
    assert [run.id for run in tholos.list_runs()] == ["aa"]
    assert not (home() / "tholos.db").exists()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("postgres://tholos:hunter2@127.0.0.1:{port}/x", "authentication failed"),
        ("postgres://tholos@127.0.0.1:{port}/x?password=hunter2", "authentication failed"),
        ("postgres://tholos:hunter2@127.0.0.1:{closed}/x", "that the server is up"),
        ("postgres://tholos:hunter2@127.0.0.1:{port}/x?colour=red", "colour"),
        ("postgres://tholos:hunter2@/x?host=127.0.0.1&port=many", "host=HOST:PORT"),
        ("postgres://tholos:a@hunter2@127.0.0.1:{port}/x", "%40"),
        ("postgres://tholos:hunter2/x", "must be like"),
        ("mysql://tholos:hunter2@127.0.0.1:{port}/x", "must be like"),
        ("host=127.0.0.1 password=hunter2", "must be like"),
    ],
)
def test_a_url_that_fails_is_explained_without_its_password(postgres, monkeypatch, given, message):
    monkeypatch.setenv("THOLOS_DATABASE_URL", given.format(port=postgres.port, closed=free_port()))
    with pytest.raises(tholos.TholosError, match=message) as refused:
        tholos.list_runs()
    assert "hunter2" not in str(refused.value)


def test_a_missing_driver_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(tholos.InputError, match="pip install"):
        tholos.list_runs()


def test_a_database_that_cannot_hold_all_text_is_refused(postgres, monkeypatch):
    latin = postgres.new_database("ENCODING LATIN1 TEMPLATE template0")
    monkeypatch.setenv("THOLOS_DATABASE_URL", latin)
    with pytest.raises(tholos.InputError, match="LATIN1"):
        tholos.list_runs()


def test_an_error_quotes_no_row():
    id = bare_run("aa", {"P1": Identity(), "P2": Identity()})
    with (
        pytest.raises(StoreError, match="duplicate") as refused,
        open_database() as database,
        database.writing(id) as connection,
    ):
        token = people.of_run(connection, id)["P1"].token
        people.change(connection, id, "P2", token=token)
    assert token not in str(refused.value)


def test_a_write_waits_only_for_those_to_its_own_run(monkeypatch):
    held, other = bare_run("aa"), bare_run("bb")
    with unopened() as database, database.writing(held):
        monkeypatch.setattr(postgresql, "_BUSY_SECONDS", 0.1)
        assert tholos.cancel(other).status == "cancelled"
        bare_run("cc")
        with pytest.raises(StoreError, match="kept it busy"):
            tholos.cancel(held)


def test_a_frozen_writer_loses_its_lock_and_its_write(monkeypatch):
    id = bare_run("aa")
    with (
        pytest.raises(StoreError),
        monkeypatch.context() as patch,
        unopened() as database,
    ):
        patch.setattr(postgresql, "FROZEN_AFTER", "300ms")
        with database.writing(id) as frozen:
            patch.undo()
            log.update_run(frozen, id, question="Changed")
            tholos.cancel(id)
    assert execute("SELECT status FROM runs WHERE question <> 'Changed'") == [("cancelled",)]


def test_a_process_has_one_bounded_pool_for_all_its_threads(postgres):
    id, threads = bare_run("aa"), 2 * postgresql.CONNECTIONS
    ready = threading.Barrier(threads)

    def work(_):
        with open_database() as database:
            ready.wait()
            with database.writing(id) as connection:
                log.update_run(connection, id, epoch=log.run_row(connection, id).epoch + 1)
                return connection.exec_driver_sql("SELECT pg_backend_pid()").scalar()

    with ThreadPoolExecutor(threads) as pool:
        assert len(set(pool.map(work, range(threads)))) <= postgresql.CONNECTIONS
    assert execute("SELECT epoch FROM runs") == [(threads,)]


def test_a_connection_that_the_server_dropped_is_replaced(postgres):
    id = bare_run("aa")
    with open_database() as database:
        assert postgres.execute(f"SELECT pg_terminate_backend(pid, 5000) {OURS}")
        assert log.load(database, id).id == id


def test_a_deleted_run_leaves_no_dead_rows():
    tholos.delete(bare_run("aa"))
    assert execute("SELECT pg_relation_size('events')") == [(0,)]


@pytest.mark.parametrize("committed", [False, True])
def test_an_append_whose_connection_is_lost_is_logged_once(postgres, monkeypatch, committed):
    id, append_at = bare_run("aa"), postgresql.PostgreSQL.append_at

    def lose_the_connection(*arguments):
        if committed:
            assert append_at(*arguments)
        assert postgres.execute(f"SELECT pg_terminate_backend(pid, 5000) {OURS}")
        return append_at(*arguments)

    with open_database() as database, take_run(database, id, ignore) as owner:
        owner.catch_up()
        monkeypatch.setattr(postgresql.PostgreSQL, "append_at", lose_the_connection)
        owner.append([Warned(text="One"), Warned(text="Two")])
    assert owner.run.warnings == tholos.show(id).warnings == ["One", "Two"]
