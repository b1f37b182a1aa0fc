"""When to stop reading: the hypergeometric test of Callaghan and Müller-Hansen (2020).

Each run of latest decisions is taken as a random draw from the records that were unread at its
start. As the likeliest records come first, that overstates what is left, and so is cautious.
"""

import math
from bisect import bisect_left
from itertools import pairwise

import numpy as np
from scipy.stats import hypergeom

from tholos.screening.retrieval.matrices import Flags

SIGNIFICANCE = 0.05


def chance_of_missing(
    labels: Flags, records: int, recall: float, found: int | None = None
) -> float:
    """Return the p-value of "less than `recall` of the relevant records are found".

    `labels` are in the order read, and `records` is the size of the collection. `found` may also
    count relevant records that were found before these labels.
    """
    hits = np.flatnonzero(labels)
    found = len(hits) if found is None else found
    if not found:
        return float(len(labels) < records)
    # The fewest unfound relevant records with which the target would be missed.
    missed = int(found / recall + 1e-9) + 1 - found
    if missed > records - len(labels):
        return 0.0
    # Of the runs with the same number of hits, the longest is the most telling.
    starts = np.r_[0, hits + 1]
    within = np.arange(len(hits), -1, -1)
    chances = hypergeom.cdf(within, records - starts, within + missed, len(labels) - starts)
    return float(chances.min())


def may_stop(labels: Flags, records: int, recall: float) -> bool:
    return chance_of_missing(labels, records, recall) < SIGNIFICANCE


def stopping_point(labels: Flags, recall: float) -> int:
    """Return after how many of a whole collection's labels the rule first fires."""

    def fires(read: int) -> bool:
        return may_stop(labels[:read], len(labels), recall)

    # Between two relevant records the chance only falls, so a gap's end tells for all of it.
    ends = [*np.flatnonzero(labels).tolist(), len(labels)]
    start, end = next(gap for gap in pairwise([0, *ends]) if fires(gap[1]))
    return bisect_left(range(end), True, lo=start + 1, key=fires)


def work_saved(labels: Flags, recall: float) -> float:
    """Return the share left unread on reaching `recall`, less what a random order would leave."""
    hits = np.flatnonzero(labels)
    return float(recall - (hits[math.ceil(recall * len(hits) - 1e-9) - 1] + 1) / len(labels))
