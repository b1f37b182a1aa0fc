"""Describe and pool one item's values. Whatever is undefined is None, never NaN."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tholos.stats.declared import QuantileType

Values = NDArray[np.float64]

_FIVE_NUMBERS = [0, 0.25, 0.5, 0.75, 1]


class Description(NamedTuple):
    mean: float | None = None
    sd: float | None = None
    cv: float | None = None
    q1: float | None = None
    median: float | None = None
    q3: float | None = None


def quantiles(values: Values, shares: list[float], type: QuantileType) -> list[float]:
    """Return what np.quantile would, which is slow on small arrays and overflows on huge values."""
    ordered, last = np.sort(values), len(values) - 1
    found = []
    for share in shares:
        place = share * (last + 2) - 1 if type == 6 else share * last
        place = min(max(round(place, 9), 0), last)
        low, high = float(ordered[math.floor(place)]), float(ordered[math.ceil(place)])
        part = place % 1
        found.append(low if low == high else low * (1 - part) + high * part)
    return found


def median_of(values: Values) -> float:
    return quantiles(values, [0.5], 7)[0]


def unit_of(values: Values) -> float:
    """A power of two to divide by, without rounding, so that sums and squares stay in range."""
    return math.ldexp(1.0, math.frexp(np.abs(values).max())[1] - 1)


def finite(number: float) -> float | None:
    return number if math.isfinite(number) else None


def describe(values: Values, type: QuantileType) -> Description:
    """The SD is the sample's. The CV needs a positive mean and no negative value."""
    if not len(values):
        return Description()
    unit, (least, *quartiles, most) = unit_of(values), quantiles(values, _FIVE_NUMBERS, type)
    scaled = values / unit
    # A sum's rounding errors would give equal values a spread.
    mean = min(max(float(scaled.mean()), least / unit), most / unit)
    if len(values) == 1:
        return Description(mean * unit, None, None, *quartiles)
    sd = math.sqrt(((scaled - mean) ** 2).sum() / (len(values) - 1))
    cv = sd / mean if least >= 0 and mean > 0 else None
    return Description(mean * unit, finite(sd * unit), cv, *quartiles)


CERTAINTY_MARGIN = 0.001
"""0 and 1 have no log-odds, so they move in by this much, but never past another answer."""


def pool_probabilities(values: Values) -> dict[str, float]:
    inner = values[(values > 0) & (values < 1)]
    least, most = inner.min(initial=CERTAINTY_MARGIN), inner.max(initial=1 - CERTAINTY_MARGIN)
    moved = np.clip(values, least, most)
    log_odds = (np.log(moved) - np.log1p(-moved)).mean()
    pooled = np.exp(-np.logaddexp(0, -log_odds))
    return _mean_and_median(values) | {"log_odds": _clipped(pooled, values)}


def pool_quantities(values: Values) -> dict[str, float]:
    pools = _mean_and_median(values)
    if (values > 0).all():
        logs = np.log(values)
        pools["geometric_mean"] = _clipped(np.exp(_clipped(logs.mean(), logs)), values)
    return pools


def pool_bounds(lower: Values, upper: Values) -> dict[str, float]:
    """The median of each bound, with NaN where a panelist gave none."""
    given = {"lower": lower[~np.isnan(lower)], "upper": upper[~np.isnan(upper)]}
    return {name: median_of(bounds) for name, bounds in given.items() if len(bounds)}


def _mean_and_median(values: Values) -> dict[str, float]:
    described = describe(values, 7)._asdict()
    return {name: described[name] for name in ("mean", "median")}


def _clipped(pooled: float, values: Values) -> float:
    """Keep rounding from moving a pool outside the values, so that a unanimous pool is exact."""
    return float(np.clip(pooled, values.min(), values.max()))
