"""Distances between texts, from unit-length embeddings."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


def distance(one: Vectors, other: Vectors) -> float:
    """Cosine distance: 0 for the same meaning, about 1 for unrelated texts."""
    return max(0.0, 1.0 - float(one @ other))


def distances_to_others(vectors: list[Vectors]) -> list[float]:
    """Each vector's mean distance to the others, without forming every pair."""
    rows = np.array(vectors, np.float64)
    similarity = (rows @ rows.sum(axis=0) - 1.0) / (len(rows) - 1)
    return [max(0.0, 1.0 - float(value)) for value in similarity]


def apart_from(vectors: Sequence[Vectors], shared: Vectors) -> Vectors:
    """Return the vectors as rows of unit length, without the direction that all of them share."""
    rows = np.stack(vectors)
    rows -= np.outer(rows @ shared, shared)
    rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-3)
    return rows


def nearest(rows: Vectors, others: Vectors) -> list[float]:
    """Each row's cosine similarity to the most similar of the others."""
    return [float(best) for best in (rows @ others.T).max(axis=1)]


def representatives(vectors: Sequence[Vectors], groups: Sequence[str], most: int) -> list[int]:
    """Rows that are typical of their group and unlike each other. The groups take turns."""
    if not vectors:
        return []
    matrix, labels = np.stack(vectors), np.array(groups)
    members = [labels == group for group in dict.fromkeys(groups)]
    worth, covered = np.zeros(len(matrix)), np.zeros(len(matrix))
    for own in members:
        worth[own] = matrix[own] @ matrix[own].mean(axis=0)
    chosen: list[int] = []
    for own in cycle(members):
        if len(chosen) == min(most, len(matrix)):
            break
        scores = np.where(own, worth - covered / 2, -np.inf)
        if np.isfinite(scores[best := int(scores.argmax())]):
            chosen.append(best)
            worth[best], covered = -np.inf, np.maximum(covered, matrix @ matrix[best])
    return chosen
