"""Pool a panel's probabilities or quantities into one."""

import numpy as np

from tholos.stats.describe import Values, describe, median_of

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
