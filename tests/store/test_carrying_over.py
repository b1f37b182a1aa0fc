"""What a restore does not undo."""

import time

import pytest

import tholos
from tests.people.panel import waiting_study
from tests.store.stores import execute, queue_mail
from tholos.api import erasing
from tholos.api.invitations import roster, set_link
from tholos.record.events import Amended, Warned
from tholos.store import people
from tholos.store.database import home
from tholos.study.identities import Identity

MAIL = "SELECT mailing, panelist, state FROM mails ORDER BY mailing, panelist"


@pytest.fixture
def study(store):
    with waiting_study() as panel:
        yield panel


def answer(study, panelist, reason):
    typed = {item.id: {"value": "7", "text": reason} for item in study.run.rounds[0].items}
    study.submit(panelist, typed)


def test_erasures_and_withdrawals_stand(study):
    for panelist, reason in [("p1", "A rare xyzzy."), ("p2", "Plugh."), ("p3", "Plain.")]:
        answer(study, panelist, reason)
    file = tholos.backup("all.zip")
    promise = study.run.study.model_copy(update={"erase_answers": True})
    study.mirror.append(lambda run: [Amended(study=promise)])
    erasing.withdraw(study.mirror, "p1")
    erasing.erase(study.mirror, "p1")
    erasing.withdraw(study.mirror, "p2")

    (note,) = tholos.restore(file).notes

    assert "2 panelists withdrew" in note
    assert list(roster(study.mirror)) == ["p2", "p3"]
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
    now = roster(study.mirror)

    (note,) = tholos.restore(file).notes

    assert roster(study.mirror) == now and "2 links" in note


def test_an_imported_log_does_not_displace_the_links_that_people_hold(study):
    file, sent = tholos.backup("all.zip"), roster(study.mirror)
    exported = tholos.export(study.id, "run.jsonl")
    tholos.delete(study.id)
    tholos.import_run(exported)
    assert roster(study.mirror) != sent

    tholos.restore(file)

    assert roster(study.mirror) == sent


def test_a_newcomer_is_not_taken_for_another_who_once_had_their_id(study):
    def invite(name):
        with study.mirror.writing() as (_, connection):
            people.add(connection, study.id, {"p4": Identity(name)})
            study.mirror.log(connection, [Warned(text=name)])
        return roster(study.mirror)["p4"]

    start = tholos.backup("start.zip")
    first = invite("Di")
    with_first = tholos.restore(start).previous
    invite("Ed")

    tholos.restore(with_first)

    assert roster(study.mirror)["p4"] == first


def test_mail_that_has_gone_is_not_queued_again(study):
    for panelist in ("p1", "p2"):
        queue_mail(study.id, panelist)
    file = tholos.backup("all.zip")
    execute(f"UPDATE mails SET state = 'sent', changed = {time.time()} WHERE panelist = 'p1'")
    queue_mail(study.id, "p1", "reminder", state="sent")
    queue_mail(study.id, "p2", "reminder")
    queue_mail(study.id, "p1", "second round", state="sent", round=2)

    assert tholos.restore(file).notes == []

    sent = [("first", "p1", "sent"), ("first", "p2", "queued"), ("reminder", "p1", "sent")]
    assert execute(MAIL) == sent


def test_a_store_that_knows_nothing_holds_queued_mail_back_and_says_so(study):
    queue_mail(study.id, "p1", state="sent")
    queue_mail(study.id, "p2")
    file = tholos.backup("all.zip")
    tholos.delete(study.id)

    mail, unknown = tholos.restore(file).notes

    assert execute(MAIL) == [("first", "p1", "sent"), ("first", "p2", "failed")]
    assert "1 mail may have gone out" in mail and "Repeat any later" in unknown
