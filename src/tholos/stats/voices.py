"""How many independent voices a panel amounts to. A row is an item, and a column a panelist.

Without the right answers, panelists who all see a real difference between items cannot be told
from panelists who share a bias. So there are two figures, one for each reading.
"""

import math

import numpy as np

from tholos.stats.describe import Values
from tholos.stats.uncertainty import Interval, resampled

_NEAR_ZERO = 1e-12


def voices_if_bias(values: Values, seed: int) -> Interval | None:
    """Kish's effective size, which counts all that panelists share as repetition. None where
    nobody's answers vary."""
    if values.var(axis=0).max() < _NEAR_ZERO:
        return None
    size = values.shape[1]

    def shared(rows: Values) -> float:
        """The variance of the panel's mean, over that of one panelist."""
        of_the_mean = rows[:, 0].var()
        return _ratio(of_the_mean, of_the_mean + rows[:, 1:].var(axis=0).sum() / size)

    parts = np.column_stack([values.mean(axis=1), _departures(values)])
    return _reciprocal(resampled(parts, shared, seed), 0, size)


def voices_if_signal(values: Values, seed: int) -> Interval | None:
    """Count one voice for what all share on each item, and one for each independent way in which
    they depart from it. Clones count as one, and two blocs as two."""
    if values.var(axis=0).max() < _NEAR_ZERO:
        return None
    if (departures := _departures(values)).var(axis=0).max() < _NEAR_ZERO:
        return Interval(1, 1, 1)
    return _reciprocal(resampled(departures, _concentration, seed), 1, values.shape[1] - 1)


def recurring(first: Values, second: Values, seed: int) -> Interval | None:
    """The share of the differences between panelists that shows again on a second asking. The
    rest is what one persona would give by chance. None where they never differ."""
    one, other = (each - each.mean(axis=1, keepdims=True) for each in (first, second))
    sums = np.column_stack([(one * other).sum(axis=1), (one**2 + other**2).sum(axis=1) / 2])
    if sums[:, 1].sum() < _NEAR_ZERO:
        return None
    found = resampled(sums, lambda rows: _ratio(rows[:, 0].sum(), rows[:, 1].sum()), seed)
    return Interval(*(min(max(each, 0.0), 1.0) for each in found))


def _departures(values: Values) -> Values:
    """Return the differences from each item's mean. A large panel is rotated into as few columns as
    there are items, which keeps every product of two rows and makes resampling cheap."""
    left = values - values.mean(axis=1, keepdims=True)
    return np.asarray(np.linalg.qr(left.T, mode="r")).T if left.shape[1] > len(left) else left


def _concentration(departures: Values) -> float:
    """The sum of the squared shares of the residuals' eigenvalues.

    Few items make any panel look concentrated, so both traces have their bias removed.
    """
    left, free = departures - departures.mean(axis=0), len(departures) - 1
    gram = left.T @ left / free
    trace, squares = float(np.trace(gram)), float((gram**2).sum())
    squares = free**2 / ((free - 1) * (free + 2)) * (squares - trace**2 / free)
    return _ratio(squares, trace**2 - 2 * squares / free)


def _ratio(above: float, below: float) -> float:
    return float(above / below) if below > _NEAR_ZERO**2 else math.nan


def _reciprocal(share: Interval, given: int, most: int) -> Interval:
    def voices(value: float) -> float:
        return given + 1 / min(max(value, 1 / most), 1)

    return Interval(voices(share.estimate), voices(share.high), voices(share.low))
