"""What a restore does not undo."""

from contextlib import closing

import pytest

import tholos
from tests.mailbox import Mailbox
from tests.people.panel import waiting_study
from tests.store.stores import execute, queue
from tholos.links.relay import configured_relay
from tholos.links.smtp import Session
from tholos.links.tokens import holders, set_link
from tholos.people import sender
from tholos.people.erasure import api
from tholos.runs.events import Amended, Warned
from tholos.store import people
from tholos.store.database import home
from tholos.study.identities import Identity

MAIL = "SELECT panelist, purpose, state FROM mails ORDER BY panelist"


@pytest.fixture
def study():
    with waiting_study() as panel:
        yield panel


@pytest.fixture
def mailbox(monkeypatch):
    with Mailbox() as listening:
        listening.configure(monkeypatch)
        yield listening


def drain(study, most=99):
    with closing(Session(configured_relay())) as session:
        for _ in range(most):
            if not sender.send_next(study.mirror.database, lambda _: study.mirror, session, None):
                break


def states():
    return [state for _, _, state in execute(MAIL)]


def answer(study, panelist, reason):
    typed = {item.id: {"value": "7", "text": reason} for item in study.run.rounds[0].items}
    study.submit(panelist, typed)


def test_erasures_and_withdrawals_stand(store, study):
    for panelist, reason in [("p1", "A rare xyzzy."), ("p2", "Plugh."), ("p3", "Plain.")]:
        answer(study, panelist, reason)
    file = tholos.backup("all.zip")
    promise = study.run.study.model_copy(update={"erase_answers": True})
    study.mirror.append(lambda run: [Amended(study=promise)])
    api.withdraw(study.mirror, "p1")
    api.erase(study.mirror, "p1")
    api.withdraw(study.mirror, "p2")

    (note,) = tholos.restore(file).notes

    assert "2 panelists withdrew" in note
    assert list(holders(study.mirror)) == ["p2", "p3"]
    assert set(study.run.fieldwork.withdrawn) == {"p1", "p2"}
    logged = str(execute("SELECT data FROM events"))
    assert ("xyzzy" in logged, "Plugh" in logged) == (False, True)
    kept = b"".join(path.read_bytes() for path in home().glob("tholos.db*"))
    assert b"xyzzy" not in kept and b"Quill" not in kept
    assert tholos.restore(tholos.backup(file)).notes == []


def test_links_stay_as_they_are(study):
    file = tholos.backup("all.zip")
    set_link(study.mirror, "p1", revoked=True)
    set_link(study.mirror, "p2", revoked=False)
    execute("UPDATE people SET email = 'right@example.org' WHERE panelist = 'p2'")
    now = holders(study.mirror)

    (note,) = tholos.restore(file).notes

    assert holders(study.mirror) == now and "2 links" in note


def test_an_imported_log_does_not_displace_the_links_that_people_hold(study):
    file, sent = tholos.backup("all.zip"), holders(study.mirror)
    exported = tholos.export(study.id, "run.jsonl")
    tholos.delete(study.id)
    tholos.import_run(exported)
    assert holders(study.mirror) != sent

    tholos.restore(file)

    assert holders(study.mirror) == sent


def test_a_newcomer_is_not_taken_for_another_who_once_had_their_id(study):
    def invite(name):
        with study.mirror.writing() as (_, connection):
            people.add(connection, study.id, {"p4": Identity(name)})
            study.mirror.log(connection, [Warned(text=name)])
        return holders(study.mirror)["p4"]

    start = tholos.backup("start.zip")
    first = invite("Di")
    with_first = tholos.restore(start).previous
    invite("Ed")

    tholos.restore(with_first)

    assert holders(study.mirror)["p4"] == first


def test_mail_that_has_gone_is_not_sent_again_and_the_rest_still_goes(store, study, mailbox):
    queue(study)
    file = tholos.backup("all.zip")
    drain(study, 1)

    assert tholos.restore(file).notes == []

    assert states() == ["sent", "queued", "queued"]
    drain(study)
    assert len(mailbox.messages) == 3


def test_a_mailing_since_the_backup_is_remembered_unless_its_round_is_taken_back(study, mailbox):
    file = tholos.backup("all.zip")
    queue(study)
    drain(study)
    queue(study, "reminder")
    execute("UPDATE mails SET round = 2 WHERE panelist = 'p3'")

    tholos.restore(file)

    assert execute(MAIL) == [("p1", "invitation", "sent"), ("p2", "invitation", "sent")]


def test_a_store_that_knows_nothing_holds_waiting_mail_back_and_says_so(study, mailbox):
    queue(study)
    file = tholos.backup("all.zip")
    tholos.delete(study.id)

    mail, unknown = tholos.restore(file).notes

    drain(study)
    assert (states(), mailbox.messages) == (["unknown"] * 3, [])
    assert "3 mails may have gone out" in mail and "Repeat any later" in unknown
    with pytest.raises(tholos.InputError, match="Nobody is left"):
        queue(study)
