"""Describe one item's values. Whatever is undefined is None, never NaN."""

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
