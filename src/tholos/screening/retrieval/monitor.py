"""The monitor, which has a method rate the records and gives the verdicts that a sample supports.

Only a random sample sets the cut-offs, and other labels only teach. Examples that someone chose are
easier to find than the rest, and would set the cut-offs too high.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tholos.screening.limits import FEWEST_EXAMPLES
from tholos.screening.retrieval.cutoffs import (
    Cutoffs,
    balance_point,
    precision_cutoff,
    recall_cutoff,
)
from tholos.screening.retrieval.matrices import NO_ROWS, Flags, Floats, Rows, sample
from tholos.screening.retrieval.panel import FEWEST_UNLABELLED
from tholos.screening.retrieval.ratings import Labels, Method, Ratings
from tholos.screening.retrieval.tokens import Progress, silent

_FOLDS = 5
_OTHERS = 1000
_ENOUGH_IRRELEVANT = 30

VERDICTS = {
    "labelled relevant": "relevant",
    "labelled irrelevant": "irrelevant",
    "no random sample": "contested",
    "sample too small": "contested",
    "above the cut-off": "relevant",
    "between the cut-offs": "contested",
    "no abstract": "contested",
    "experts disagree": "contested",
    "below the cut-off": "irrelevant",
}
"""The verdict that goes with each reason."""


class Outcome(NamedTuple):
    ratings: Ratings
    cutoffs: Cutoffs
    reasons: NDArray[np.str_]
    suggested_from: float
    """The score from which the panel leans to relevant."""
    tested: dict[int, str]
    """The verdict that each row of the sample gets while its label is hidden. Empty unless the
    sample settles records."""


def judge(
    method: Method,
    labels: Labels,
    has_abstract: Flags,
    recall: float,
    drawn: Rows = NO_ROWS,
    progress: Progress = silent,
) -> Outcome:
    """Judge the first rows, one for each of `has_abstract`. Later rows only serve as examples.

    `drawn` is the random sample. A row of it with neither label is one that its reader was unsure
    of, and it is wrong both to exclude such a record and to call it relevant.
    """
    rows = np.arange(len(has_abstract))
    progress("Rating", 0, _FOLDS + 1)
    unlabelled = np.setdiff1d(rows, np.r_[labels.relevant, labels.irrelevant, drawn])
    ratings = method.rate(labels, rows)
    scores = ratings.scores()
    right, wanted = np.isin(drawn, labels.relevant), ~np.isin(drawn, labels.irrelevant)
    enough = min(right.sum(), (~wanted).sum()) >= FEWEST_EXAMPLES
    hidden, leaning = _hide_in_turn(method, labels, unlabelled, progress)
    cutoffs, tested = Cutoffs(), {}
    if enough:
        blind = np.array([hidden[row] if row in hidden else scores[row] for row in drawn.tolist()])
        # A record without an abstract is never excluded, so its score loses nothing.
        at_risk = np.where(np.isin(drawn, rows[~has_abstract]), np.inf, blind)
        excludable = scores[unlabelled][has_abstract[unlabelled]]
        sampled = len(drawn) / len(np.union1d(rows, drawn))
        taken = np.setdiff1d(np.intersect1d(labels.relevant, rows), drawn)
        upper = precision_cutoff(blind, right, scores[unlabelled], scores[taken])
        lower = min(recall_cutoff(at_risk[wanted], excludable, sampled, recall), upper)
        cutoffs = Cutoffs(lower, upper)
        verdicts = np.select(
            [blind >= upper, at_risk < lower], ["relevant", "irrelevant"], "contested"
        )
        tested = dict(zip(drawn.tolist(), verdicts.tolist(), strict=True))
    progress("Rating", _FOLDS + 1, _FOLDS + 1)
    high, low = scores >= cutoffs.relevant, scores < cutoffs.irrelevant
    # A method with its own test of agreement reports that, and thresholds its mean alone.
    may_object = ratings.agreed is None
    each = ratings.last()
    objected = high & (each < cutoffs.irrelevant).any(axis=0)
    objected |= low & (each >= cutoffs.relevant).any(axis=0)
    cases = {
        "labelled relevant": np.isin(rows, labels.relevant),
        "labelled irrelevant": np.isin(rows, labels.irrelevant),
        "no random sample": np.full(len(rows), not len(drawn)),
        "sample too small": np.full(len(rows), not enough),
        "experts disagree": objected & may_object,
        "above the cut-off": high,
        "between the cut-offs": ~low,
        "no abstract": ~has_abstract,
    }
    reasons = np.select(list(cases.values()), list(cases), "below the cut-off")
    # Chosen examples put the balance point too high, and criteria alone give none.
    leaning = min(leaning, standing_out(scores[unlabelled] if len(unlabelled) > 1 else scores))
    return Outcome(ratings, cutoffs, reasons, float(np.clip(leaning, *cutoffs)), tested)


def standing_out(scores: Floats) -> float:
    """Return the score from which a record stands out from the rest."""
    return float(min(scores.mean() + scores.std(), scores.max()))


def _hide_in_turn(
    method: Method, labels: Labels, unlabelled: Rows, progress: Progress
) -> tuple[dict[int, float], float]:
    """Return each example's cross-validated score, and the balance point of those scores.

    An example is scored while its fold's labels are hidden, so it is rated like any other record.
    """
    comparable = len(labels.irrelevant) >= FEWEST_EXAMPLES or len(unlabelled) >= FEWEST_UNLABELLED
    if not comparable or len(labels.relevant) < FEWEST_EXAMPLES:
        return {}, np.inf
    few = len(labels.irrelevant) < _ENOUGH_IRRELEVANT
    others = np.r_[labels.irrelevant, sample(unlabelled, _OTHERS if few else 0)]
    draw = np.random.default_rng(0)
    groups = draw.permutation(labels.relevant), draw.permutation(others)
    scores: dict[int, float] = {}
    for fold in range(_FOLDS):
        hidden = np.concatenate([group[fold::_FOLDS] for group in groups])
        rated = method.rate(labels.without(hidden), hidden).scores()
        scores |= zip(hidden.tolist(), rated.tolist(), strict=True)
        progress("Rating", fold + 1, _FOLDS + 1)
    hits, rest = (np.array([scores[row] for row in group.tolist()]) for group in groups)
    return scores, balance_point(hits, rest)
