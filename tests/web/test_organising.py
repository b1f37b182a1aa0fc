"""The owner's way through the browser: build a study, edit it, add people and mail them."""

import pytest
from playwright.sync_api import expect

import tholos
from tests.mailbox import Mailbox
from tests.web.browsing import press
from tests.web.serving import serving
from tholos.store import log


@pytest.mark.parametrize("scripted", [True, False], ids=["with scripts", "without"])
def test_from_a_question_to_invitations(scripted, server, visit, audit, monkeypatch):
    check = audit if scripted else lambda _: None  # axe is a script

    def tab(name):
        page.get_by_label("Views").get_by_role("link", name=name).click()

    with Mailbox() as mailbox:
        mailbox.configure(monkeypatch)
        mailbox.on_rcpt = {"bo@example.org": "550 No such user"}.get
        with serving("fake", server.url) as app:
            page = visit(
                app, java_script_enabled=scripted, permissions=["clipboard-read", "clipboard-write"]
            )
            page.get_by_role("link", name="Invite people").click()
            page.locator("[name=question]").fill("Should we open on Sundays?")
            page.locator("[name=items]").fill("Open at ten.\nClose at four.")
            page.get_by_label("Or paste them").fill("Ada <ada@example.org>\nBo <bo@example.org>")
            check(page)
            press(page, "Create the study")

            page.get_by_label("Remove item 1").check()
            page.get_by_label("Kind of item 2").select_option("choice")
            page.get_by_role("group", name="Item 2").get_by_label("Options").fill("Yes\nNo")
            press(page, "Save")
            expect(page.get_by_text("Saved.")).to_be_visible()
            id = app.stopped("last")["id"]
            assert [item.options for item in log.load_named(id).study.items] == [["Yes", "No"]]
            check(page)
            press(page, "Go on to round 1")
            press(page, "Open round 1")
            expect(page.get_by_text("Round 1 has not opened")).to_be_hidden()
            assert app.stopped(id)["status"] == "waiting"

            tab("Design")
            page.get_by_text("Change the rule").first.click()
            expect(page.get_by_text("deviation")).to_be_visible()
            check(page)

            tab("People")
            press(page, "Add people")
            page.get_by_label("Or paste them").fill("Cy, cy@example.org, Staff")
            press(page, "Add to the panel")
            expect(page.get_by_text("Added.")).to_be_visible()
            check(page)
            if scripted:
                press(page, "Copy link of Cy")
                expect(page.get_by_text("Copied")).to_be_visible()
                link = tholos.invitations(id, base_url=app.root)[2].url
                assert page.evaluate("navigator.clipboard.readText()") == link
            page.get_by_role("link", name="Cy", exact=True).click()
            check(page)
            press(page, "Erase")
            press(page, "Erase this person")
            expect(page.get_by_text("are gone")).to_be_visible()

            tab("Mail")
            page.get_by_role("button", name="Send 2 invitations").click(click_count=1 + scripted)
            mailbox.wait_for(1)
            while not scripted and page.get_by_text("waiting").count():
                page.reload()
            expect(page.get_by_text("550 No such user")).to_be_visible()
            check(page)
            mailbox.on_rcpt = lambda _: None
            press(page, "Retry")
            mailbox.wait_for(2)
    assert mailbox.recipients == ["ada@example.org", "bo@example.org"]
