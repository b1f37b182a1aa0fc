"""The panel's effective number of independent voices, before feedback and at the end."""

import numpy as np
from pydantic import BaseModel

from tholos.audits.readings import Figure, figure, readings_of, trials_of
from tholos.runs.forks import Readings
from tholos.runs.run import Run
from tholos.stats.describe import Values
from tholos.stats.uncertainty import Interval
from tholos.stats.voices import recurring, voices_if_bias, voices_if_signal
from tholos.study.items import Item

FEWEST_ITEMS = 8
"""These figures are correlations across items, which need more of them than a mean does."""


class Voices(BaseModel):
    """Each figure is None where there are too few items, or the answers do not vary."""

    round: int
    panelists: int
    """How many answered all of the items."""
    items: int
    at_least: Figure | None = None
    """The voices if all that panelists share is a common bias."""
    at_most: Figure | None = None
    """The voices if all that they share is real differences between the items."""
    recurring: Figure | None = None
    """The share of the differences between personas that the rerun showed again."""


def voices(run: Run) -> list[Voices]:
    rated, found = [round for round in run.closed_rounds if round.items], []
    reruns = trials_of(run, "rerun")
    for round in [rated[0], rated[-1]] if len(rated) > 1 else rated:
        readings = readings_of(run, round)
        items = [
            item
            for item in round.items
            if item.kind in ("rating", "probability")
            and any(value is not None for value in readings[item.id].values())
        ]
        (values,) = _complete(items, readings)
        own = Voices(round=round.number, panelists=values.shape[1], items=len(items))
        if len(items) >= FEWEST_ITEMS and own.panelists > 1:
            own.at_least = _figure(voices_if_bias(values, run.seed))
            own.at_most = _figure(voices_if_signal(values, run.seed))
            if reruns and round is rated[0]:
                first, second = _complete(items, readings, reruns[0].first)
                enough = first.shape[1] > 1
                own.recurring = _figure(recurring(first, second, run.seed)) if enough else None
        found.append(own)
    return found


def _complete(items: list[Item], *askings: Readings) -> list[Values]:
    """Return, for each asking, the answers of those who gave all, as shares of their scales."""
    cells = [asking.get(item.id, {}) for asking in askings for item in items]
    ids = [id for id in (cells[0] if cells else []) if all(c.get(id) is not None for c in cells)]
    spans = np.array([[i.scale.high - i.scale.low if i.scale else 1] for i in items], float)
    rows = np.array([[cell[id] for id in ids] for cell in cells], np.float64)
    return list(rows.reshape(len(askings), len(items), len(ids)) / spans.reshape(-1, 1))


def _figure(found: Interval | None) -> Figure | None:
    return figure(found) if found else None
