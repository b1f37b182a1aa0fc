"""95% intervals for audits' and sweeps' figures, which may rest on few items."""

import math
from collections.abc import Callable
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from tholos.stats.describe import Values

RESAMPLES = 1000
_TAIL = 0.025
_AT_ONCE = 100


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float


def share_interval(hits: int, total: int) -> Interval:
    """Return Clopper and Pearson's exact interval."""
    from scipy.special import betaincinv

    low = betaincinv(hits, total - hits + 1, _TAIL) if hits else 0.0
    high = betaincinv(hits + 1, total - hits, 1 - _TAIL) if hits < total else 1.0
    return Interval(hits / total, float(low), float(high))


def resampled(rows: Values, statistic: Callable[[Values], float], seed: int) -> Interval:
    """A bootstrap over rows. Resamples for which the statistic is NaN are left out.

    A plain percentile interval is too narrow on few rows, so its tails are moved out to where
    Student's t has them. It is centred on the estimate, since repeated rows bias some statistics.
    """
    from scipy.special import stdtrit

    n, estimate = len(rows), statistic(rows)
    draws = np.random.default_rng(seed).integers(n, size=(RESAMPLES, n))
    found = np.array([statistic(rows[draw]) for draw in draws])
    found = found[~np.isnan(found)]
    _, low, high = _percentiles(found - found.mean() + estimate, estimate, n)
    # On a handful of rows no resample goes far enough, so the standard error sets a floor.
    reach = float(stdtrit(n - 1, 1 - _TAIL) * found.std()) * math.sqrt(n / (n - 1))
    return Interval(estimate, min(low, estimate - reach), max(high, estimate + reach))


def resampled_mean(values: Values, seed: int) -> Interval:
    """Bootstrap a mean as `resampled` does, but quickly enough for thousands of figures."""
    draw, shape = np.random.default_rng(seed), (_AT_ONCE, len(values))
    means = [draw.choice(values, shape).mean(axis=1) for _ in range(RESAMPLES // _AT_ONCE)]
    return _percentiles(np.concatenate(means), float(values.mean()), len(values))


def _percentiles(found: Values, estimate: float, n: int) -> Interval:
    from scipy.special import stdtrit

    tail = NormalDist().cdf(math.sqrt(n / (n - 1)) * float(stdtrit(n - 1, _TAIL)))
    low, high = np.quantile(found, [tail, 1 - tail])
    return Interval(estimate, min(float(low), estimate), max(float(high), estimate))
