import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import tholos
from tests.store.stores import bare_run, execute, ignore, unopened
from tholos.runs.events import StatusChanged, Warned
from tholos.store import log, people
from tholos.store.database import home, migrate, open_database
from tholos.store.runner import take_run
from tholos.store.tables import REVISION, metadata
from tholos.study.identities import Identity

pytestmark = pytest.mark.usefixtures("store")


def at_once(work, times):
    """Each with connections of its own."""
    ready = threading.Barrier(times)

    def begin(number):
        with unopened() as database:
            ready.wait()
            return work(database, number)

    with ThreadPoolExecutor(times) as pool:
        return list(pool.map(begin, range(times)))


def test_the_migrations_arrive_at_the_tables_that_a_new_store_gets():
    with unopened() as database, database._backend.migrating() as connection:
        migrate(connection)
        context = MigrationContext.configure(connection)
        assert context.get_current_revision() == REVISION
        assert compare_metadata(context, metadata) == []


@pytest.mark.parametrize("revision", [None, "0001"])
def test_many_can_be_the_first_to_open_a_new_or_an_older_store(revision):
    if revision:
        with unopened() as database, database._backend.migrating() as connection:
            migrate(connection, revision)

    at_once(lambda database, _: database.bring_up_to_date(), 4)

    assert execute("SELECT * FROM alembic_version") == [(REVISION,)]
    assert tholos.show(bare_run("aa")).id == "aa"


def test_what_a_write_has_read_stays_true_until_it_commits():
    id = bare_run("aa")

    def count_on(database, number):
        for _ in range(10):
            # Half name the run, and half take the whole store.
            with database.writing(id if number % 2 else None) as connection:
                row = log.run_row(connection, id)
                log.append(connection, row, log.stamp([Warned(text=str(row.last_seq))]))

    at_once(count_on, 4)
    assert tholos.show(id).warnings == [str(seq) for seq in range(1, 41)]


def test_a_read_sees_one_moment_and_holds_up_no_write():
    id = bare_run("aa")
    with open_database() as database, database.reading() as connection:
        row = log.run_row(connection, id)
        tholos.cancel(id)
        assert len(list(log.read(connection, id))) == row.last_seq


def test_one_of_many_creates_a_run():
    def create(database, _):
        try:
            return bare_run("aa")
        except tholos.InputError as error:
            return "already holds" in str(error)

    assert sorted(at_once(create, 3), key=str) == [True, True, "aa"]


def test_both_databases_take_any_text():
    id = bare_run("ab", {"P1": Identity()})
    with open_database() as database:
        with database.writing(id) as connection:
            people.change(connection, id, "P1", name="A\0 🌱 100%")
            assert people.of_run(connection, id)["P1"].name == "A\ufffd 🌱 100%"
            assert not people.by_tokens(connection, ["\0"])
        assert [log.matching(database, name) for name in ("A", "a\0", "%")] == [[id], [], []]


def test_a_newer_or_damaged_store_gets_a_message(monkeypatch):
    tholos.list_runs()
    execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(tholos.TholosError, match="newer release"):
        tholos.list_runs()

    monkeypatch.delenv("THOLOS_DATABASE_URL")
    (home() / "tholos.db").write_text("not a database" * 100)
    with pytest.raises(tholos.TholosError, match=r"THOLOS_HOME.*tholos restore"):
        tholos.list_runs()


def test_many_runs_can_share_a_new_store(delphi):
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda n: delphi(output=f"{n}.md"), range(6)))
    assert {run.id for run in tholos.list_runs()} == {result.id for result in results}


def test_a_silent_owner_elsewhere_is_replaced_and_fenced_off(delphi):
    id = delphi().id
    with open_database() as database, take_run(database, id, ignore) as old:
        execute("UPDATE runs SET owner_host = 'elsewhere'")
        with pytest.raises(tholos.InputError, match="elsewhere"), take_run(database, id, ignore):
            pass
        execute("UPDATE runs SET heartbeat = heartbeat - 60")
        with take_run(database, id, ignore):
            for act in (old.catch_up, lambda: old.append([Warned(text="Late")])):
                with pytest.raises(tholos.TholosError, match="taken over"):
                    act()
    assert tholos.show(id).warnings == []


def test_a_cancellation_is_not_overwritten_by_the_owner(delphi):
    id = delphi().id
    with open_database() as database, take_run(database, id, ignore) as owner:
        owner.append([StatusChanged(status="running")])
        tholos.cancel(id)
        owner.append([StatusChanged(status="finished")], if_status="running")
        assert log.load(database, id).status == "cancelled"


def test_a_finished_run_cannot_be_paused(delphi):
    with pytest.raises(tholos.InputError, match="already finished"):
        tholos.pause(delphi().id)


def test_the_log_holds_every_prompt_reply_and_token_count(delphi, server, logged):
    delphi()
    calls = logged("called")
    prompts = ["\n".join(text for _, text in call["messages"]) for call in calls]
    assert sorted(prompts) == sorted(call.prompt for call in server.calls)
    assert all(call["reply"] and call["input_tokens"] and call["output_tokens"] for call in calls)


def test_deleting_leaves_nothing_behind(delphi):
    kept = delphi()
    gone = delphi("A question with a rare-word-xyzzy?", output=None)

    tholos.delete(gone.id)

    assert [run.id for run in tholos.list_runs()] == [kept.id]
    assert execute("SELECT DISTINCT run_id FROM events") == [(kept.id,)]
    assert not any(b"xyzzy" in path.read_bytes() for path in home().rglob("*.*"))


def test_an_unfinished_run_continues_in_another_store(
    delphi, server, monkeypatch, store, use_store
):
    server.script = lambda call: "" if call.round == 2 else None
    with pytest.raises(tholos.RunFailed) as failed:
        delphi("Line\u2028separators, 絵文字 🌱?")
    exported = tholos.export("last", "run.jsonl").read_bytes()
    monkeypatch.setenv("THOLOS_HOME", "elsewhere")
    use_store("sqlite" if store == "postgresql" else "postgresql")
    Path("saved.jsonl").write_bytes(b"\xef\xbb\xbf" + exported.replace(b"\n", b"\r\n\r\n"))

    assert tholos.import_run("saved.jsonl") == tholos.import_run("run.jsonl") == failed.value.result
    assert tholos.export("last", "again.jsonl").read_bytes() == exported
    server.script = lambda call: None
    assert tholos.resume("last", progress=False).status == "finished"
