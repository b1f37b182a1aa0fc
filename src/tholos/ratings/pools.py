"""An item's pooled answer in brief, and whether two such answers are the same outcome."""

import numpy as np
from pydantic import BaseModel

from tholos.ratings.figures import NONE, amount
from tholos.ratings.items import YEAR_IQR, ItemResult, is_year
from tholos.stats.rules import Verdict
from tholos.study.items import Item, Kind

NEAR_PROBABILITY = 0.1
NEAR_YEARS = YEAR_IQR
NEAR_QUANTITY = 0.2
"""How close two medians must be to count as the same outcome. For a quantity it is a share."""


class Pool(BaseModel):
    n: int
    median: float | None
    is_year: bool
    """Whether the median is a calendar year."""
    leading: str | None
    """A choice's option with the most votes, unless several tie."""
    verdict: Verdict | None
    verdict_text: str | None


def pool(item: Item, result: ItemResult) -> Pool:
    counts = (result.distribution or {}) if result.kind == "choice" else {}
    leaders = [option for option, n in counts.items() if n and n == max(counts.values())]
    shared = result.model_dump(include={"n", "median", "verdict", "verdict_text"})
    year = result.median is not None and is_year(item, np.array([result.median]))
    return Pool(**shared, is_year=year, leading=leaders[0] if len(leaders) == 1 else None)


def same_outcome(kind: Kind, one: Pool, other: Pool) -> bool:
    if kind in ("rating", "choice"):
        same_option = one.verdict != "in" or one.leading == other.leading
        return one.verdict == other.verdict and same_option
    if one.median is None or other.median is None:
        return one.median == other.median
    if kind == "probability":
        near = NEAR_PROBABILITY
    elif one.is_year or other.is_year:
        near = NEAR_YEARS
    else:
        near = NEAR_QUANTITY * max(abs(one.median), abs(other.median))
    return abs(one.median - other.median) <= near * (1 + 1e-9)


def pool_cell(kind: Kind, pool: Pool | None) -> str:
    if pool is None or not pool.n:
        return NONE
    if kind == "choice" and pool.verdict == "in":
        return pool.verdict_text or NONE
    centre = (pool.leading or "A tie") if kind == "choice" else amount(pool.median, kind)
    return ": ".join(filter(None, [centre, pool.verdict_text]))
