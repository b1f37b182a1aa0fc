import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tholos
from tholos.panels.personas import deal, disputes_needed
from tholos.runs.entries import Dispute


@given(st.integers(2, 60))
def test_the_deal(size):
    disputes = [
        Dispute(topic="", opinions=(f"+{n}", f"-{n}")) for n in range(disputes_needed(size))
    ]
    stakes = deal(disputes, size)
    held = [belief for beliefs in stakes for belief in beliefs]

    assert len(set(held)) == len(held) == 3 * size
    for beliefs in stakes:
        assert len({belief[1:] for belief in beliefs}) == 3, "holds both sides"
        assert any(f"+{b[1:]}" in held and f"-{b[1:]}" in held for b in beliefs), "is unopposed"


def test_a_large_panel_is_cast_in_parts(delphi, server):
    panel = delphi(panel=30, rounds=1).panel

    assert len({seat.title for seat in panel}) == 30
    assert len({belief for seat in panel for belief in seat.beliefs}) == 90
    assert all(seat.emoji and seat.background for seat in panel)
    assert len(server.asked("personas")) > 1


def test_names_and_repeats_are_cast_again_and_the_rest_is_kept(delphi, server):
    titles = ["Dr. Jane Smith", "Beekeeper", "beekeeper", "Tom Baker, farmer", "Planner, City Hall"]

    def script(call):
        if call.purpose == "personas" and len(server.asked("personas")) == 1:
            return {"personas": [{"title": t, "background": "B", "emoji": "a 🐝"} for t in titles]}
        if call.purpose == "disputes" and call.number == 1:
            reply = json.loads(server.usual(call))
            reply["disputes"][1]["one"] = reply["disputes"][0]["other"].upper()
            reply["disputes"][2]["one"] = reply["disputes"][2]["other"]
            return reply
        return None

    server.script = script
    panel = delphi(panel=5, rounds=1).panel

    assert [seat.title for seat in panel if "Text" not in seat.title] == [titles[1], titles[4]]
    assert [seat.emoji for seat in panel].count("🐝") == 1
    assert len({belief.lower() for seat in panel for belief in seat.beliefs}) == 15
    assert "List 2 " in server.asked("disputes")[1].prompt


def test_a_cast_that_cannot_be_had_fails_the_run(delphi, server):
    server.script = lambda call: {"disputes": []}
    with pytest.raises(tholos.RunFailed, match="could not be cast"):
        delphi(panel=4)
    assert len(server.calls) == 3
