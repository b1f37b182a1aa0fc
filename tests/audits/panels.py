"""Scripted panels whose truth is known. Each turns what a persona reads into a rating."""

import random
import re
from typing import NamedTuple

ITEMS = [f"Statement {n} is right." for n in range(10)]


class Asked(NamedTuple):
    role: str
    item: int
    own: float | None
    median: float | None
    call: int


def opinion(*about):
    return random.Random(str(about)).randint(1, 9)


def stubborn(asked):
    return opinion(asked.role, asked.item)


def conformist(asked):
    return round(asked.median or asked.own or stubborn(asked))


def clones(asked):
    return opinion(asked.item)


def noisy(asked):
    """It reads nothing, so its extreme answers regress to the mean."""
    return opinion(asked.role, asked.item, asked.call)


def seat(server, panel):
    def script(call):
        if call.purpose != "items":
            return None
        return {
            name: {"reason": f"Reason {call.number}.", "value": panel(_asked(call, told))}
            for name, told in call.items.items()
        }

    server.script = script
    return script


def _asked(call, told):
    def number(pattern):
        return (
            float(found[1]) if (found := re.search(pattern + r" (\d+(?:\.\d+)?)", told)) else None
        )

    item = int(number("Statement") or 0)
    return Asked(call.role, item, number("last answer:"), number("median"), call.number)
