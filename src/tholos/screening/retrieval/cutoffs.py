"""Cut-offs, from the scores that labelled records got while their labels were hidden."""

from typing import NamedTuple

import numpy as np
from scipy.stats import binom, nbinom

from tholos.screening.retrieval.matrices import Flags, Floats

RISK = 0.025
"""The risk that the recall is missed. It is half of the 5% promised, as the bound rests on an
estimate of how many relevant records there are."""
_FALSE_MAJORITY = 0.01
"""The level of the test that most calls are right. It is strict, as many cut-offs are tried."""
_LOPSIDED = 0.001


class Cutoffs(NamedTuple):
    irrelevant: float = -np.inf
    """Scores below this are irrelevant."""
    relevant: float = np.inf
    """Scores from this up are relevant."""


def recall_cutoff(relevant: Floats, unlabelled: Floats, sampled: float, recall: float) -> float:
    """Return the score below which exclusion still keeps `recall` of the unlabelled relevant.

    `relevant` holds the scores of a random sample's relevant records, and `sampled` is the share of
    the collection that the sample took. A record that is never excluded scores infinity.
    """
    known = np.sort(relevant[np.isfinite(relevant)])
    if recall == 1 or sampled == 1 or not len(known):
        return -np.inf
    may_lose = int((1 - recall) * len(relevant) * (1 - sampled) / sampled + 1e-9)
    # Each relevant record had the same chance of being sampled, so the number of unsampled ones
    # below the k-th lowest sampled one is negative binomial, whatever the scores' distribution.
    risks = nbinom.sf(may_lose, np.arange(1, len(known) + 1), sampled)
    if safe := int((risks <= RISK).sum()):
        return float(known[safe - 1])
    # Even the lowest is too high, so only the bottom share of the records below it is excluded.
    # Unless the ranking is upside down, that share holds no more than its part of their relevant
    # records. This is the share that brings the same risk down to RISK.
    chance = RISK ** (1 / (may_lose + 1))
    share = chance / (1 - chance) * sampled / (1 - sampled)
    below = np.sort(unlabelled[unlabelled < known[0]])
    return float(below[int(share * len(below))]) if len(below) else -np.inf


def precision_cutoff(sample: Floats, right: Flags, unlabelled: Floats, taken: Floats) -> float:
    """Return the score from which a random sample shows most unlabelled records to be relevant.

    `right` marks the sample's relevant records. `taken` holds the scores of relevant records that
    were labelled outside the sample, which leaves fewer for the panel to find.
    """
    cuts = np.unique(sample[right])
    calls, hits = _count_reaching(sample, cuts), _count_reaching(sample[right], cuts)
    left, gone = _count_reaching(unlabelled, cuts), _count_reaching(taken, cuts)
    needed = (left / 2 + gone) / np.maximum(left + gone, 1)
    shown = (left > 0) & (binom.sf(hits - 1, calls, needed) <= _FALSE_MAJORITY)
    # Labels with far more high scores than the other records, such as a set with equal numbers
    # of both kinds, overstate how many calls are right.
    sampled = len(sample) / (len(sample) + len(unlabelled) + len(taken))
    shown &= binom.sf(calls - 1, calls + left + gone, sampled) > _LOPSIDED
    # Below the cut-off with the widest lead, further calls would be wrong more often than right.
    lead = hits - (calls - hits)
    return float(cuts[shown][lead[shown].argmax()]) if shown.any() else np.inf


def balance_point(relevant: Floats, others: Floats) -> float:
    """Return the score at which the hit rate most exceeds the false-alarm rate.

    Relevant records among the `others` shrink that gap evenly, so unlabelled records will do.
    """
    cuts = np.unique(relevant)
    gaps = _count_reaching(relevant, cuts) / len(relevant) - _count_reaching(others, cuts) / len(
        others
    )
    return float(cuts[gaps.argmax()]) if gaps.max() > 0 else np.inf


def _count_reaching(scores: Floats, cuts: Floats) -> Floats:
    """Return how many of the scores are at or above each cut."""
    return (len(scores) - np.searchsorted(np.sort(scores), cuts)).astype(float)
