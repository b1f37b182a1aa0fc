"""Runs outlive pages and servers, and a server takes up only its own."""

import signal
from itertools import islice

import tholos
from tests.loopback import Reply
from tests.web.serving import serving, spawn
from tholos.protocols.delphi import steps


def test_ctrl_c_ends_open_streams_and_the_next_start_goes_on(cli, server, gate):
    server.script = lambda call: gate.wait(60) and None if call.round == 2 else None
    process, app = spawn(cli, server)
    id = app.start(protocol="debate")
    stream = app.events(id)
    assert len(list(islice(stream, 1))) == 1
    server.wait_for(8)
    taken = cli("serve", "--no-browser", "--port", app.root.rpartition(":")[2], status=2)
    assert "is in use" in taken.stderr

    process.send_signal(signal.SIGINT)
    assert "timeout" not in cli.finish(process, 130).stderr
    assert list(stream)  # it was ended, not broken off
    assert tholos.show(id).status == "interrupted"
    gate.set()
    with serving("fake", server.url) as again:
        assert again.token == app.token
        assert again.stopped(id)["status"] == "finished"
    assert sum(call.round == 1 for call in server.asked("answer")) == 4


def test_a_commands_run_is_followed_but_never_taken_up(cli, server, gate):
    server.script = lambda call: gate.wait(60) and None
    with serving("fake", server.url) as app:
        id = app.start(protocol="debate")
        server.wait_for(4)
    server.script = lambda call: gate.wait(60) and None if call.round == 2 else None
    with_a_command = cli.start("resume", id)
    server.wait_for(12)

    with serving("fake", server.url) as app:
        answers = (event for event in app.events(id) if event["event"] == "answered")
        assert len(list(islice(answers, 4))) == 4
        with_a_command.kill()
        assert app.stopped(id)["status"] == "interrupted"
    gate.set()
    with serving("fake", server.url) as app:
        app.submit(f"/runs/{id}/marks", answer="T1.1", view="agree")
        assert (app.stopped(id)["status"], len(server.calls)) == ("interrupted", 12)
        assert "Resume" in app.http.get(f"/runs/{id}").text
        app.submit(f"/runs/{id}/resume")
        assert app.stopped(id)["status"] == "finished"


def test_a_round_asked_for_as_the_owner_lets_go_is_held(app, monkeypatch):
    from tholos.engine import advance

    advance_for_real, asked = advance.advance, []

    async def then_ask(owner, *rest):
        await advance_for_real(owner, *rest)
        if not asked:
            asked.append(app.submit(f"/runs/{owner.run.id}/rounds").status_code)

    monkeypatch.setattr(advance, "advance", then_ask)
    result = app.stopped(app.start(protocol="debate", rounds=1))
    assert (asked, result["status"], len(result["rounds"])) == ([200], "finished", 2)


def test_resuming_while_calls_finish_repeats_none(app, server, gate):
    server.script = lambda call: gate.wait(60) and None
    id = app.start(protocol="debate", rounds=1)
    server.wait_for(4)
    assert [app.submit(f"/runs/{id}/{to}").status_code for to in ("pause", "resume")] == [200, 200]
    assert "once a run has stopped" in app.submit(f"/runs/{id}/resume", model="x").json()["error"]
    gate.set()
    assert (app.stopped(id)["status"], len(server.asked("answer"))) == ("finished", 4)


def test_a_bug_fails_the_run_and_a_retry_continues_it(app, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(steps, "cast", lambda run: 1 / 0)
        id = app.start()
        assert "ZeroDivisionError" in app.stopped(id)["error"]
    app.submit(f"/runs/{id}/resume")
    assert app.stopped(id)["status"] == "finished"


def test_a_budget_can_be_raised(app):
    id = app.start(max_tokens=1500)
    assert app.stopped(id)["stop_reason"] == "budget"
    assert 'name="max_tokens" value="3000"' in app.http.get(f"/runs/{id}").text
    assert "larger one" in app.submit(f"/runs/{id}/resume", max_tokens="1500").json()["error"]
    app.submit(f"/runs/{id}/resume", max_tokens="100000")
    assert app.stopped(id)["stop_reason"] == "round_limit"


def test_a_failed_turn_is_shown_as_one(app, server):
    server.script = lambda call: Reply("") if call.role == "Nurse" else None
    id = app.start(protocol="debate", rounds=1)
    assert app.stopped(id)["status"] == "finished"
    page = app.http.get(f"/runs/{id}").text
    assert (page.count("the call failed"), page.count('class="thumbs"')) == (1, 3)
    assert page.count("/turns/retry") == 1
    app.submit(f"/runs/{id}/rounds")
    app.stopped(id)
    page = app.http.get(f"/runs/{id}").text
    assert (page.count("the call failed"), page.count("/turns/retry")) == (2, 1)
