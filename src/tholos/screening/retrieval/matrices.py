"""A row for each text and a column for each term, and the few things done to such a matrix."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Rows: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Flags: TypeAlias = NDArray[np.bool_]
Sparse: TypeAlias = sparse.csr_array
Matrix: TypeAlias = Sparse | Floats

NO_ROWS: Rows = np.empty(0, np.intp)

_Job = TypeVar("_Job")
_Done = TypeVar("_Done")
_MOST_THREADS = 4  # Each thread holds a block in memory.


def tally(rows: Rows, columns: Rows, shape: tuple[int, int]) -> Sparse:
    """Count how often each pair of a row and a column occurs."""
    places = rows.astype(np.int32, copy=False), columns.astype(np.int32, copy=False)
    return sparse.csr_array((np.ones(len(rows), np.float32), places), shape)


def holders(counts: Sparse) -> Floats:
    """Return the number of rows that hold each term."""
    found = np.zeros(counts.shape[1], np.int64)
    np.add.at(found, counts.indices, 1)  # bincount would copy the indices at twice the size.
    return found.astype(np.float32)


def rarity(holders: Floats, rows: int) -> Floats:
    """Return the inverse document frequency."""
    return 1 + np.log((1 + rows) / (1 + holders))


def scale_columns(matrix: Sparse, factors: Floats) -> Sparse:
    data = (matrix.data * factors[matrix.indices]).astype(np.float32, copy=False)
    return sparse.csr_array((data, matrix.indices, matrix.indptr), matrix.shape)


def scale_rows(matrix: Sparse, factors: Floats) -> Sparse:
    data = matrix.data * np.repeat(factors.astype(np.float32), np.diff(matrix.indptr))
    return sparse.csr_array((data, matrix.indices, matrix.indptr), matrix.shape)


def unit_rows(matrix: Matrix) -> Matrix:
    """Scale each row to length 1. An empty row stays empty."""
    if isinstance(matrix, np.ndarray):
        return matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-9)
    squares = sparse.csr_array((matrix.data**2, matrix.indices, matrix.indptr), matrix.shape)
    return scale_rows(matrix, 1 / np.maximum(np.sqrt(squares.sum(axis=1)), 1e-9))


def best_in_rows(matrix: Sparse, most: int) -> Sparse:
    """Keep only the `most` largest entries of each row."""
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    order = np.lexsort((-matrix.data, rows))
    kept = order[np.arange(len(order)) - matrix.indptr[rows] < most]
    return sparse.csr_array((matrix.data[kept], (rows[kept], matrix.indices[kept])), matrix.shape)


def blocks(count: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def sample(rows: Rows, most: int, seed: int = 0) -> Rows:
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(seed).choice(rows, most, replace=False))


def in_parallel(work: Callable[[_Job], _Done], jobs: Iterable[_Job]) -> list[_Done]:
    """Do the jobs on threads, which suffice as NumPy and SciPy release the interpreter's lock."""
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))
    try:
        return list(pool.map(work, jobs))
    finally:
        pool.shutdown(cancel_futures=True)  # Ctrl-C then does not wait for the queued jobs.
