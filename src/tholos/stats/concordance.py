"""Agreement among raters, and between one round and the next."""

import math
from typing import NamedTuple

import numpy as np

from tholos.stats.describe import Values, finite, unit_of


class Concordance(NamedTuple):
    w: float
    raters: int
    items: int
    chi_square: float
    p: float


class Stability(NamedTuple):
    """Over the panelists who gave a value in both rounds."""

    paired: int
    unchanged: float
    mean_shift: float | None
    mean_absolute_change: float | None
    kappa: float | None
    """Quadratic weights. Undefined where nobody's rating differs from anybody's."""
    p: float | None
    """Wilcoxon's signed-rank test, by the normal approximation."""


def kendall_w(ratings: Values) -> Concordance | None:
    """Return Kendall's W, corrected for ties. Rows are raters, and a row with NaN is left out."""
    from scipy.special import chdtrc

    complete = ratings[~np.isnan(ratings).any(axis=1)]
    raters, items = complete.shape
    if raters < 2 or items < 2:
        return None
    centred = np.array([_ranks(row) for row in complete]) - (items + 1) / 2
    # The ranks' own spread is the usual denominator with the tie correction taken off.
    spread = float((centred**2).sum())
    if spread == 0:
        return None
    w = float((centred.sum(axis=0) ** 2).sum()) / (raters * spread)
    chi_square = raters * (items - 1) * w
    return Concordance(w, raters, items, chi_square, float(chdtrc(items - 1, chi_square)))


def stability(before: Values, after: Values) -> Stability | None:
    """Compare two rounds row for row. NaN marks a panelist who gave no value."""
    both = ~np.isnan(before) & ~np.isnan(after)
    before, after = before[both], after[both]
    if not len(before):
        return None
    unit = unit_of(np.append(before, after))
    before, after = before / unit, after / unit
    change = after - before
    # With quadratic weights, kappa's table of chance pairs reduces to these moments.
    by_chance = before.var() + after.var() + (before.mean() - after.mean()) ** 2
    varied = np.ptp(np.append(before, after)) > 0
    return Stability(
        paired=len(change),
        unchanged=float((change == 0).mean()),
        mean_shift=finite(float(change.mean()) * unit),
        mean_absolute_change=finite(float(np.abs(change).mean()) * unit),
        kappa=float(1 - (change**2).mean() / by_chance) if varied else None,
        p=_signed_rank_p(change[change != 0]),
    )


def _signed_rank_p(changes: Values) -> float | None:
    if not len(changes):
        return None
    digits, exponents = np.frexp(np.abs(changes))
    sizes = np.ldexp(digits.round(9), exponents)  # Rounding ties 0.3 - 0.2 with 0.2 - 0.1.
    signed = _ranks(sizes) * np.sign(changes)
    return math.erfc(abs(signed.sum()) / math.sqrt(2 * (signed**2).sum()))


def _ranks(values: Values) -> Values:
    """Ties share their mean rank. scipy.stats does this too, but takes a second to import."""
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray(np.cumsum(counts) - (counts - 1) / 2, np.float64)[which]
