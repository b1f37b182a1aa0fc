"""A panel that only follows the order it is shown agrees on nothing."""

import re

import pytest

import tholos

OPTIONS = ["Desks", "Loans", "Events", "Coffee"]
ITEMS = [
    {"text": "What first?", "kind": "ranking", "options": OPTIONS},
    {"text": "Which hours?", "kind": "choice", "options": ["Morning", "Evening"]},
    {"text": "How often?", "scale": ["Never", "Sometimes", "Always"]},
]


def as_shown(call):
    def value(told):
        if listed := re.search(r"best first: (.*)", told):
            return listed[1].split("; ")
        first = re.search(r"one of: (\w+)", told)
        return first[1] if first else 2

    return {name: {"reason": "It came first.", "value": value(t)} for name, t in call.items.items()}


def test_each_seat_has_its_own_order_from_the_seed_and_a_scale_keeps_its(server):
    server.script = as_shown
    study = {"panel": [f"Critic {letter}" for letter in "ABCDEF"], "items": ITEMS, "rounds": 1}
    study |= {"model": "fake", "base_url": server.url, "embeddings": False, "progress": False}

    def held(seed):
        server.calls.clear()
        result = tholos.delphi("How should the library open?", seed=seed, **study)
        return result, {call.role: tuple(call.items.values()) for call in server.calls}

    result, shown = held(1)
    ranking, choice, _ = result.rounds[0].items
    assert ranking.kendall_w < 0.2 and not ranking.settled
    assert choice.distribution == {"Morning": 3, "Evening": 3}
    assert {told[0].split("\n")[0] for told in shown.values()} == {item["text"] for item in ITEMS}
    assert all("1 = Never; 2 = Sometimes; 3 = Always" in call.prompt for call in server.calls)
    assert held(1)[1] == shown != held(2)[1]


@pytest.mark.parametrize(
    "options", [["Never", "Sometimes", "Very often", "Unsure"], ["Under 5", "5-10", "Over 10"]]
)
def test_a_choice_among_steps_keeps_its_order(delphi, server, options):
    delphi(items=[{"text": "How much?", "kind": "choice", "options": options}], rounds=1)
    assert {"; ".join(options) in call.prompt for call in server.asked("items")} == {True}
