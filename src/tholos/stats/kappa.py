"""Cohen's kappa, unweighted, for two raters."""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

_Z = 1.959964


class Kappa(NamedTuple):
    value: float
    interval: tuple[float, float] | None
    """At 95%. None where its variance is zero, as in full agreement, which shows no certainty."""


def cohen_kappa(table: Sequence[Sequence[int]]) -> Kappa | None:
    """From counts, with a row for each of one rater's choices and a column for the other's.

    None where chance alone would have them always agree. The variance is the large-sample one,
    by the delta method.
    """
    n = sum(map(sum, table))
    cells = {(i, j): k / n for i, row in enumerate(table) for j, k in enumerate(row) if k}
    if all(i == j for i, j in cells) and len(cells) < 2:
        return None
    rows = [sum(row) / n for row in table]
    columns = [sum(column) / n for column in zip(*table, strict=True)]
    chance = sum(row * column for row, column in zip(rows, columns, strict=True))
    kappa = (sum(p for (i, j), p in cells.items() if i == j) - chance) / (1 - chance)
    spread = sum(
        p * ((i == j) - (columns[i] + rows[j]) * (1 - kappa)) ** 2 for (i, j), p in cells.items()
    )
    variance = (spread - (kappa - chance * (1 - kappa)) ** 2) / (n * (1 - chance) ** 2)
    if variance < 1e-12:
        return Kappa(kappa, None)
    margin = _Z * sqrt(variance)
    return Kappa(kappa, (max(kappa - margin, -1.0), min(kappa + margin, 1.0)))
