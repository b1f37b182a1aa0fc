"""What one panelist's words show another, and what a cancelled study keeps."""

from pathlib import Path

import tholos
from tests.conftest import PANEL
from tests.people.panel import persons, waiting_study
from tests.people.test_erasing import SAID, left_in_home, rate, rows
from tests.people.visitor import visitors
from tests.web.serving import serving
from tholos.app import requests
from tholos.models.prompt import Profile
from tholos.people import review
from tholos.people.erasure.api import erase
from tholos.runs.entries import Answer
from tholos.runs.people import ClosingSet, Submitted
from tholos.store import tables

SIGNED = "Open 10-16 from 2025. Dr Quill (Ada), tel 07700 900123, ada.q@home.example"


def test_a_signature_reaches_neither_the_panel_nor_the_store_after_erasure():
    with waiting_study() as panel:
        rate(panel, SAID | {"p1": SIGNED})
        logged = panel.run.rounds[0].given("p1", "i1").text
        assert logged == "Open 10-16 from 2025. Dr [name] ([name]), tel [phone], [address]"
        erase(panel.mirror, "p1")
        assert left_in_home("Quill", "900123", "home.example") == []


def test_a_signature_that_an_older_release_logged_is_erased():
    with waiting_study() as panel:
        panel.save("p1", {})
        id = f"{panel.run.answer_ids(1)['p1']}/i1"
        signed = Answer(id=id, panelist="p1", item="i1", value=7, text=SIGNED)
        panel.mirror.append(lambda _: [Submitted(round=1, panelist="p1", answers=[signed])])
        rate(panel, {"p2": "", "p3": ""})
        erase(panel.mirror, "p1")
        assert left_in_home("Quill", "(Ada)", "900123", "home.example", "10-16") == ["10-16"]


def test_the_owners_message_names_nobody_and_keeps_its_telephone_number():
    with waiting_study() as panel:
        rate(panel, SAID)
        message = "Thanks to ADA QUILL. Ring 020 7946 0958."
        review.edit_plan(panel.mirror, ClosingSet(round=2), message=message)
        assert panel.run.fieldwork.plans[2].message == "Thanks to [name]. Ring 020 7946 0958."


def test_feedback_sheets_lose_a_name_that_only_an_address_gives():
    names = ["ada.quill", "bo.marlowe", "cy.okafor", "di.petrova"]
    said = ["Sleep matters. Ada Quill", "No.", "Yes.", "Perhaps."]
    lines = [f"{n}@example.org,{7 + len(s) % 3},{s}" for n, s in zip(names, said, strict=True)]
    Path("r1.csv").write_text("\n".join(["email,Sleep,Sleep comment", *lines]))
    tholos.analyze(["r1.csv"], scale="1-9", feedback="sheets")
    [sheet] = [path.read_text() for path in Path("sheets").rglob("*marlowe*.html")]
    assert "Sleep matters. [removed]" in sheet and "Quill" not in sheet


def test_a_reason_that_is_withheld_after_it_was_shown_is_not_shown_again(server):
    with waiting_study() as panel, serving("fake", server.url) as app:
        rate(panel, SAID)
        panel.open_next()
        reader = visitors(app, panel.id)[1]
        assert "Wexcombe" in reader.open().text
        review.end_study(panel.mirror, 2)
        panel.advance()
        requests.add_round(panel.id)
        panel.advance()
        review.edit_feedback(panel.mirror, 2, {panel.run.rounds[0].given("p1", "i1").id: ""})
        panel.open_next()
        page = reader.open().text
        assert "quiet desks" in page and "Wexcombe" not in page


def test_small_models_too_are_told_not_to_name_their_role(delphi, server, monkeypatch):
    small = Profile(window=4096, guided=True)
    monkeypatch.setattr("tholos.engine.advance.look_up", lambda *_: small)
    delphi(panel=PANEL[:2], rounds=1)
    assert {"Do not name your role" in call.prompt for call in server.calls if call.role} == {True}


def test_cancelling_keeps_what_was_only_saved():
    with waiting_study(panel=persons(4)) as panel:
        panel.submit("p1", {"i1": 7})
        panel.save("p2", {"i1": 8})
        panel.save("p3", {"i1": {"value": "9", "text": "Yes. Cy"}})
        for _ in range(2):
            assert tholos.cancel(panel.id).status == "cancelled"
        given = [panel.run.rounds[0].given(id, "i1") for id in ("p1", "p2", "p3")]
        assert [(a.value, a.text) for a in given] == [(7, None), (8, None), (9, "Yes. [name]")]
        assert rows(panel, tables.drafts) == []
        assert tholos.export(panel.id, "answers.csv").read_text().count(",i1,") >= 3
