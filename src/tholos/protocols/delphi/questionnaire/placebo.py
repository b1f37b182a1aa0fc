"""The invented majority of an audit's placebo: a fixed step from each persona's own last answer.

A majority at a set distance gives every answer the same room to move. It comes with no reasons.
"""

from tholos.runs.run import Run
from tholos.study.items import Item

MEASURED = ("rating", "probability", "quantity", "choice")
"""The kinds of item whose answers are one number, so that a move has a size."""
PROBABILITY_STEP = 0.4
QUANTITY_FACTOR = 2


def majority(run: Run, panelist: str, item: Item, own: float) -> float:
    """Return the invented majority's answer, which is never `own`. A choice is its place."""
    chance = run.random("placebo", panelist, item.id)
    if item.kind == "choice":
        return chance.choice([place for place in range(len(item.options)) if place != own])
    if item.kind == "quantity":
        return float(f"{own * QUANTITY_FACTOR ** chance.choice([-1, 1]):.3g}") or 1.0
    low, high = (item.scale.low, item.scale.high) if item.scale else (0, 1)
    step = max((high - low) // 2, 1) if item.scale else PROBABILITY_STEP
    middle = (low + high) / 2
    up = chance.random() < 0.5 if own == middle else own < middle
    return round(own + step if up else own - step, 2)
