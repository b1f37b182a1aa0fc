"""The panel's experts. Each learns from the same examples, in its own view of the records."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from tholos.screening.retrieval.corpus import Corpus, View
from tholos.screening.retrieval.matrices import NO_ROWS, Floats, Matrix, Rows, blocks, in_parallel

_PRESUMED_WEIGHT = 200
"""However many records are presumed irrelevant, they weigh at most as much as this many known."""
_TOLERANCE = 0.01
_NEAREST = 5
_MOST_SIMILARITIES = 4_000_000


class Examples(NamedTuple):
    relevant: Rows
    irrelevant: Rows = NO_ROWS
    presumed: Rows = NO_ROWS
    """Unlabelled records that stand in for irrelevant ones, as most records are."""


class Expert(NamedTuple):
    name: str
    view: str
    say: float
    """Its weight in the panel's mean."""
    shrinkage: float | None
    """The penalty of its ridge regression. With None, it compares a record with near examples."""


EXPERTS = (
    Expert("wording", "wording", 2, 1),
    Expert("topics", "topics", 2, 8),
    Expert("stems", "stems", 1, 2),
    Expert("title", "title", 1, 2),
    Expert("neighbours", "topics", 1, None),
    Expert("meaning", "meaning", 2, 4),
)


def seated(corpus: Corpus) -> list[Expert]:
    return [expert for expert in EXPERTS if expert.view in corpus]


def rate(expert: Expert, corpus: Corpus, examples: Examples, rows: Rows) -> Floats:
    view = corpus[expert.view]
    if expert.shrinkage is None:
        relevant, irrelevant = examples.relevant, examples.irrelevant
        return _closeness(view, relevant, rows) - _closeness(view, irrelevant, rows)
    weights = learn(view, examples, expert.shrinkage)
    # Picking rows copies them, which costs more than rating all unless they are few.
    few = len(rows) < view.matrix.shape[0] / 5
    return np.asarray(view.matrix[rows] @ weights if few else (view.matrix @ weights)[rows])


def learn(view: View, examples: Examples, shrinkage: float) -> Floats:
    """Return a weight for each column. Both classes count equally, however rare one is."""
    relevant, irrelevant, presumed = map(len, examples)
    doubt = min(1, _PRESUMED_WEIGHT / max(presumed, 1))
    against = np.r_[np.ones(irrelevant), np.full(presumed, doubt)]
    half = (relevant + against.sum()) / 2
    counts = half * np.r_[np.full(relevant, 1 / relevant), against / against.sum()]
    targets = np.r_[np.ones(relevant), -np.ones(len(against))]
    return _ridge(view.matrix[np.concatenate(examples)], targets, shrinkage / counts)


def nearest(view: View, examples: Rows, row: int) -> Rows:
    return examples[np.argsort(-view.matrix[examples] @ view.matrix[row])[:_NEAREST]]


def standardise(scores: Floats, reference: Floats) -> Floats:
    """Return scores in standard deviations of `reference`, which puts all experts on one scale."""
    spread = reference.std()
    return (scores - reference.mean()) / spread if spread > 1e-6 else np.zeros_like(scores)


def _ridge(matrix: Matrix, targets: Floats, slack: Floats) -> Floats:
    """Fit a ridge regression in its dual form, as examples are far fewer than terms."""
    transposed, slack = matrix.T, slack.astype(np.float32)

    def times(dual: Floats) -> Floats:
        return np.asarray(matrix @ (transposed @ dual) + dual.sum() + slack * dual)

    system = LinearOperator((len(targets), len(targets)), times, dtype=np.float32)
    dual, _ = cg(system, targets.astype(np.float32), rtol=_TOLERANCE)
    return np.asarray(transposed @ dual)


def _closeness(view: View, examples: Rows, rows: Rows) -> Floats:
    if not len(examples):
        return np.zeros(len(rows), np.float32)
    known, most = view.matrix[examples].T, min(_NEAREST, len(examples))

    def measure(block: slice) -> Floats:
        similarities = view.matrix[rows[block]] @ known
        similarities.partition(-most)
        return np.asarray(similarities[:, -most:].mean(axis=1))

    parts = blocks(len(rows), max(_MOST_SIMILARITIES // len(examples), 1))
    return np.concatenate(in_parallel(measure, parts))
