"""Means by condition, and paired differences, with bootstrap intervals.

Runs on one question are alike, so a sweep of several questions resamples the questions, each with
the mean of its repeats. A sweep of one question resamples its runs. Personas are never resampled.
"""

from collections import defaultdict
from collections.abc import Mapping
from statistics import fmean

import numpy as np
from pydantic import BaseModel

from tholos.stats.uncertainty import resampled_mean
from tholos.study.sweep import Design
from tholos.sweeps.metrics import SCORES, Figures

FEWEST_UNITS = 5
Observed = Mapping[tuple[int, int], Figures]
"""One condition's whole runs, by question and repeat."""


class Figure(BaseModel):
    mean: float
    low: float | None
    high: float | None
    """A 95% interval. None where `n` is too small."""
    n: int
    """Questions or, in a sweep of one question, runs."""


def with_changes(figures: Figures) -> Figures:
    """Add how much the rounds, and the whole panel, changed each score."""
    changes = {
        f"{score}_final_minus_{stage}": figures[f"{score}_final"] - figures[f"{score}_{stage}"]
        for score in SCORES
        for stage in ("alone", "first")
        if figures.keys() >= {f"{score}_final", f"{score}_{stage}"}
    }
    return figures | changes


def means(design: Design, observed: Observed) -> dict[str, Figure]:
    units: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for (question, repeat), figures in sorted(observed.items()):
        for name, value in figures.items():
            units[name][question if len(design.questions) > 1 else repeat].append(value)
    return {
        name: _figure([fmean(values) for values in found.values()], design.seed)
        for name, found in sorted(units.items())
    }


def differences(design: Design, observed: Observed, reference: Observed) -> dict[str, Figure]:
    """Return the mean differences between finished runs that share a question and a seed."""
    paired = {
        key: {name: own[name] - other[name] for name in own.keys() & other.keys()}
        for key, own in observed.items()
        if (other := reference.get(key))
    }
    return means(design, paired)


def _figure(values: list[float], seed: int) -> Figure:
    if len(values) < FEWEST_UNITS:
        return Figure(mean=_tidy(fmean(values)), low=None, high=None, n=len(values))
    mean, low, high = map(_tidy, resampled_mean(np.array(values), seed))
    return Figure(mean=mean, low=low, high=high, n=len(values))


def _tidy(value: float) -> float:
    """Round, so that the noise of binary fractions is never taken for a difference."""
    return round(value, 10) + 0.0
