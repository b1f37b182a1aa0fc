"""Pool answers of any kind, say how far apart they are, and score them against the truth."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from statistics import fmean, median

Given = float | str | tuple[str, ...]
"""A number, an option, or options in order."""


def pool(values: Sequence[Given]) -> list[Given]:
    """The median, the commonest option, or the order by mean rank. Tied options are all given."""
    if numbers := [value for value in values if isinstance(value, float)]:
        return [median(numbers)]
    if orders := [value for value in values if isinstance(value, tuple)]:
        by_rank = sorted(sorted(orders[0]), key=lambda o: sum(each.index(o) for each in orders))
        return [tuple(by_rank)]
    votes = Counter(values)
    return sorted((option for option in votes if votes[option] == max(votes.values())), key=str)


def spread(values: Sequence[Given], span: float | None) -> float | None:
    """The mean distance between two answers, from 0 to 1. It does not grow with the panel."""
    if len(values) < 2:
        return None
    pairs = combinations(Counter(values).items(), 2)
    total = sum(m * n * distance(one, other, span) for (one, m), (other, n) in pairs)
    return 2 * total / (len(values) * (len(values) - 1))


def distance(one: Given, other: Given, span: float | None = None) -> float:
    """Numbers on a scale differ by a share of its `span`, and others by a share of their sum."""
    if one == other:
        return 0.0
    if isinstance(one, float) and isinstance(other, float):
        return abs(one - other) / (span or abs(one) + abs(other))
    if isinstance(one, tuple) and isinstance(other, tuple):
        return fmean(other.index(a) > other.index(b) for a, b in combinations(one, 2))
    return 1.0


def scores(kind: str, value: Given, truth: Given) -> dict[str, float]:
    if not (isinstance(value, float) and isinstance(truth, float)):
        return {"accuracy": 1 - distance(value, truth)}
    error = abs(value - truth)
    if kind == "probability":
        return {"brier": error**2, "accuracy": 0.5 if value == 0.5 else float(error < 0.5)}
    if kind == "quantity":
        return {"error": error, "relative_error": distance(value, truth)}
    return {"error": error}
