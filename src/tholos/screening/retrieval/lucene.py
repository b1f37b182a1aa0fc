"""Lucene's classic TF-IDF similarity, between many queries and a few documents."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from tholos.screening.retrieval import matrices

_BEST = 5


class Index(NamedTuple):
    weights: matrices.Sparse
    """Terms by documents."""
    presence: matrices.Sparse
    idf: matrices.Floats


class Hits(NamedTuple):
    scores: matrices.Floats
    """For each query, the mean score of its best documents."""
    documents: matrices.Sparse
    """Queries by documents: the best ones' scores."""


def inverse_frequencies(counts: matrices.Sparse) -> matrices.Floats:
    return np.asarray(1 + np.log(counts.shape[0] / (1 + matrices.holders(counts))))


def index(counts: matrices.Sparse, idf: matrices.Floats) -> Index:
    lengths = np.maximum(counts.sum(axis=1), 1)
    weights = matrices.scale_rows(
        matrices.scale_columns(counts.sqrt(), idf), lengths**-0.5
    ).T.tocsr()
    return Index(weights, weights.sign(), idf)


def search(queries: matrices.Sparse, index: Index) -> Hits:
    """Return each query's best documents. `queries` holds each term's boost."""
    scores = (
        matrices.unit_rows(matrices.scale_columns(queries, index.idf)) @ index.weights
    ).toarray()
    # The coordination factor: the share of the query that a document holds.
    shares = matrices.scale_rows(queries, 1 / np.maximum(queries.sum(axis=1), 1e-9))
    scores *= (shares @ index.presence).toarray()
    most = min(_BEST, scores.shape[1])
    places = np.argpartition(scores, -most)[:, -most:]
    best = np.take_along_axis(scores, places, axis=1)
    starts = np.arange(0, best.size + 1, most)
    found = sparse.csr_array((best.ravel(), places.ravel(), starts), scores.shape)
    return Hits(best.mean(axis=1), found)


def leading(matrix: matrices.Sparse) -> matrices.Rows:
    """Return the few columns with the largest sums above 0, largest first."""
    sums = matrix.sum(axis=0)
    best = np.argsort(-sums, kind="stable")[:_BEST]
    return np.asarray(best[sums[best] > 0])
