"""Give each persona its own order of a list, since models favour what comes first.

The orders are rotations of one shuffle, so that every entry comes early as often as late. With
plain shuffles, three of four seats would often see the same one of two options first.
"""

import re
from collections.abc import Sequence
from typing import TypeVar

from tholos.runs.run import Run

Entry = TypeVar("Entry")

_AMOUNT = r"(?:(?:under|over|(?:less|fewer|more) than|up to|at least|before|after|by) )?\W*\d.*"
_DEGREE = (
    r"(?:(?:very|quite|strongly|slightly|somewhat|moderately|extremely|not|too|much|almost) )*"
    r"(?:never|rarely|seldom|occasionally|sometimes|often|usually|always|none|at all|low|medium|"
    r"moderate|high|mild|severe|poor|fair|good|excellent|worse|(?:about )?the same|better|neutral|"
    r"neither .*|(?:dis)?(?:agree|satisfied)|(?:un)?(?:likely|important)|daily|weekly|monthly|"
    r"yearly)"
)
_STEP = re.compile(f"{_AMOUNT}|{_DEGREE}", re.IGNORECASE)


def is_a_scale(options: Sequence[str]) -> bool:
    """Whether these are steps, such as "Never" to "Always", with at most one such as "Unsure"."""
    return sum(bool(_STEP.fullmatch(option)) for option in options) >= max(3, len(options) - 1)


class Orders:
    def __init__(self, run: Run) -> None:
        rows = run.study.model_seats()
        # Models are dealt to seats in turn, and no order should go with one model.
        run.random("orders").shuffle(rows)
        self._run, self._places = run, {row: place for place, row in enumerate(rows)}

    def of(self, row: int, entries: Sequence[Entry], *purpose: str) -> list[Entry]:
        """Return the entries in the order for the seat in this `row` of the panel."""
        rotations = min(len(self._places), len(entries))
        shuffle, rotation = divmod(self._places[row], rotations)
        order = self._run.random("order", *purpose, shuffle).sample(entries, len(entries))
        start = rotation * len(entries) // rotations
        return order[start:] + order[:start]
