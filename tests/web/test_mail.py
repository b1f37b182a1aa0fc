"""Invitations and reminders, to a real SMTP server."""

import threading
import time
from datetime import datetime, timedelta, timezone

import pytest

import tholos
from tests.mailbox import Mailbox
from tests.people.panel import persons, waiting_study
from tests.people.visitor import Page, Visitor
from tests.web.serving import serving, spawn
from tholos.links.relay import configured_relay
from tholos.links.smtp import Session
from tholos.links.tokens import set_link
from tholos.people import fieldwork, roster, sender
from tholos.people import outbox as people_outbox
from tholos.people.erasure import api
from tholos.people.letters import Wording
from tholos.runs.people import ClosingSet
from tholos.store import mails

ADA, BO, CY = (f"{name}@example.org" for name in ("ada", "bo", "cy"))
WORDING = Wording("For {name}", "Dear {name},\n{link}")


@pytest.fixture
def mailbox(monkeypatch):
    with Mailbox() as listening:
        listening.configure(monkeypatch)
        yield listening


@pytest.fixture
def panel():
    with waiting_study() as waiting:
        yield waiting


def queue(panel, purpose="invitation", wording=WORDING):
    request = str(time.time_ns())
    people_outbox.queue(panel.mirror, request, 1, purpose, wording, "https://delphi.example.org")


def drain(panel):
    session = Session(configured_relay())
    while sender.send_next(panel.mirror.database, lambda _: panel.mirror, session, None):
        pass
    session.close()


def outbox(panel):
    with panel.mirror.database.reading() as connection:
        return sorted(mails.of_run(connection, panel.id), key=lambda m: (m.created, m.panelist))


def states(panel):
    return [mail.state for mail in outbox(panel)]


def settled(panel):
    for _ in range(3000):
        if not set(states(panel)) & set(mails.PENDING):
            return states(panel)
        time.sleep(0.02)
    raise AssertionError(states(panel))


def send(app, panel, purpose="invitation", seen="one"):
    fields = {"purpose": purpose, "round": 1, **WORDING._asdict()}
    return app.submit(f"/runs/{panel.id}/mail?seen={seen}", **fields)


def test_inviting_and_reminding(panel, mailbox, server):
    with serving("fake", server.url) as app:
        assert send(app, panel).is_success and send(app, panel).is_success  # a double click
        assert settled(panel) == ["sent"] * 3
        assert (mailbox.recipients, len(mailbox.sessions)) == ([ADA, BO, CY], 1)
        assert Visitor(app, mailbox.link_for(BO)).open().status == 200
        assert mailbox.link_for(BO) == tholos.invitations(panel.id, base_url=app.root)[1].url
        assert mailbox.link_for(BO).rpartition("/")[2] not in repr(outbox(panel))
        assert "Nobody is left" in send(app, panel, seen="two").json()["error"]

        app.submit(f"/runs/{panel.id}/people", people="Di <di@example.org>\nEd")
        app.submit(f"/runs/{panel.id}/people/p3/reissue")
        send(app, panel, seen="three")
        settled(panel)
        assert mailbox.recipients[3:] == [CY, "di@example.org"]

        panel.submit("p1", {"i1": 7, "i2": 3})
        send(app, panel, "reminder")
        settled(panel)
        send(app, panel, "reminder")
        assert len(settled(panel)) == 8
        assert mailbox.recipients[5:] == [BO, CY, "di@example.org"]
        shown = Page(200, app.http.get(f"/runs/{panel.id}/mail").text).text
        assert "1 cannot be written to" in shown and "3 sent" in shown


def test_without_a_mail_server_the_tab_says_what_to_do(panel, server):
    with serving("fake", server.url) as app:
        assert "THOLOS_SMTP_URL=" in app.http.get(f"/runs/{panel.id}/mail").text
        assert "copy the links" in send(app, panel).json()["error"]
    assert outbox(panel) == []


def test_text_stays_text(mailbox):
    name = "Zoë {link} =?utf-8?q?=0D=0ABcc:_x@example.org?="
    with waiting_study(panel=None, people=[{"name": name, "email": ADA}, "Bo"]) as panel:
        deadline = datetime(2100, 1, 5, 17, tzinfo=timezone(timedelta(hours=1)))
        fieldwork.set_closing(panel.mirror, ClosingSet(round=1, deadline=deadline))
        body = "{Name} <b>{0.x}</b>\n.\n..\n{{link}}\n{deadline}"
        queue(panel, wording=Wording("Hi {name}\r\nCc: y@example.org", body))
        drain(panel)
        url = tholos.invitations(panel.id, base_url="https://delphi.example.org")[0].url
    (message,) = mailbox.messages
    assert (message.envelope.rcpt_tos, message["Bcc"], message["Cc"]) == ([ADA], None, None)
    assert message["Subject"].startswith("Hi Zoë {link} = ?utf-8")
    assert message.get_content().splitlines() == [
        *(f"{name} <b>{{0.x}}</b>", ".", "..", url, "5 January 2100, 17:00 UTC+01:00")
    ]


@pytest.mark.parametrize(
    ("subject", "body", "problem"),
    [
        (" ", "{link}", "Write a subject"),
        ("Hi", "No link.", "Put {link} in the message"),
        ("{link}", "{link}", "not in the subject"),
        ("Hi", "{nmae} {link}", "{nmae} is no placeholder"),
        ("Hi", "{link} by {deadline}", "has no deadline"),
        ("Hi", "{link} https://x.org/p/" + "a" * 31 + "-", "one person's private link"),
    ],
)
def test_wording_that_would_go_wrong_is_refused(panel, subject, body, problem):
    with pytest.raises(tholos.InputError, match=problem):
        queue(panel, wording=Wording(subject, body))


def test_what_changed_while_mail_waited_is_heeded(mailbox):
    with waiting_study(panel=persons(6)) as panel:
        queue(panel, "reminder")
        panel.submit("p1", {"i1": 7, "i2": 3})
        set_link(panel.mirror, "p2", revoked=True)
        api.withdraw(panel.mirror, "p3")

        def meanwhile(address):  # as late as can be: the server is already being spoken to
            if address == "di@example.org":
                roster.edit_person(panel.mirror, "p4", {"name": "Di", "email": "new@example.org"})
            elif address == "ed@example.org":
                api.erase(panel.mirror, "p5")
            elif address == "flo@example.org":
                fieldwork.close_round(panel.mirror, 1)

        mailbox.on_rcpt = meanwhile
        drain(panel)
        assert mailbox.recipients == ["new@example.org"]
        assert [(mail.panelist, mail.error) for mail in outbox(panel)] == [
            ("p1", "They had finished."),
            ("p2", "Their link was revoked."),
            ("p4", None),
            ("p6", "Round 1 had closed."),
        ]


def test_refusals_keep_the_servers_words_and_passing_ones_back_off(panel, mailbox, monkeypatch):
    monkeypatch.setattr(sender, "FIRST_WAIT_SECONDS", 600)
    mailbox.on_rcpt = {ADA: "550 5.1.1 No such user", BO: "451 4.7.1 Greylisted"}.get
    mailbox.on_data = lambda _: f"554 Spam: {mailbox.link_for(CY)}"
    queue(panel)
    drain(panel)
    assert [(mail.state, mail.error) for mail in outbox(panel)] == [
        ("failed", "550 5.1.1 No such user"),
        ("queued", "451 4.7.1 Greylisted"),
        ("failed", "554 Spam: https://delphi.example.org/p/…"),
    ]
    assert outbox(panel)[1].due > time.time() + 300

    mailbox.on_rcpt = mailbox.on_data = lambda _: None
    first = outbox(panel)[0].mailing
    people_outbox.retry(panel.mirror, first, "p1")
    queue(panel)  # only Cy has no invitation on its way
    people_outbox.retry(panel.mirror, first)
    drain(panel)
    assert sorted(mailbox.recipients) == [ADA, BO, CY]


def test_a_fault_that_does_not_pass_ends_in_failure(panel, mailbox, monkeypatch):
    monkeypatch.setattr(sender, "FIRST_WAIT_SECONDS", 0)
    monkeypatch.setattr(sender, "MOST_ATTEMPTS", 3)
    mailbox.on_rcpt = {BO: "451 Later"}.get
    queue(panel)
    drain(panel)
    assert [(m.state, m.attempts) for m in outbox(panel)] == [
        ("sent", 1),
        ("failed", 3),
        ("sent", 1),
    ]


def test_a_connection_lost_after_the_dot_is_not_tried_again_unasked(panel, mailbox):
    mailbox.on_data = lambda message: mailbox.hang_up() if message["To"] == BO else None
    queue(panel)
    drain(panel)
    people_outbox.retry(panel.mirror, outbox(panel)[0].mailing)
    with pytest.raises(tholos.InputError, match="Nobody is left"):
        queue(panel)
    assert (states(panel), mailbox.recipients) == (["sent", "unknown", "sent"], [ADA, BO, CY])


def test_a_killed_server_neither_loses_nor_repeats(panel, mailbox, server, cli, gate):
    reached = threading.Event()

    def hold(address):
        if address == BO:
            reached.set()
            gate.wait()

    def kill_when_held(process):
        assert reached.wait(60)
        process.kill()
        assert "/p/" not in "".join(process.communicate())
        reached.clear()

    mailbox.on_rcpt = hold
    queue(panel)
    kill_when_held(spawn(cli, server)[0])  # before the dot
    mailbox.on_rcpt, mailbox.on_data = lambda _: None, lambda message: hold(message["To"])
    kill_when_held(spawn(cli, server)[0])  # after it
    gate.set()

    with serving("fake", server.url) as app:
        assert settled(panel) == ["sent", "unknown", "sent"]
        assert mailbox.recipients == [ADA, BO, CY]
        assert "It may have arrived" in app.http.get(f"/runs/{panel.id}/mail").text
        app.submit(f"/runs/{panel.id}/mail/retry", mailing=outbox(panel)[0].mailing, panelist="p2")
        assert settled(panel) == ["sent"] * 3
    assert mailbox.messages[3]["Message-ID"] == mailbox.messages[1]["Message-ID"]


def test_two_servers_share_a_mailing(mailbox, server):
    addresses = [f"e{number}@example.org" for number in range(20)]
    both = threading.Barrier(2)
    mailbox.on_rcpt = lambda _: both.wait(60) and None  # they go in step, so each time they race
    with waiting_study(panel=None, people=addresses) as panel:
        queue(panel)
        with serving("fake", server.url), serving("fake", server.url):
            assert settled(panel) == ["sent"] * 20
    assert sorted(mailbox.recipients) == sorted(addresses)


def test_a_sender_that_was_given_up_for_dead_sends_nothing(panel, mailbox, monkeypatch):
    def taken_over(_):
        mailbox.on_rcpt = lambda _: None
        monkeypatch.setattr(mails, "has_live_process", lambda _: False)
        sender.take_back(panel.mirror.database)
        drain(panel)

    mailbox.on_rcpt = taken_over
    queue(panel)
    drain(panel)
    assert (states(panel), mailbox.recipients) == (["sent"] * 3, [ADA, BO, CY])
