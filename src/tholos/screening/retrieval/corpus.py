"""A collection, tokenised once, in the views that the panel's experts take of it."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from tholos.screening.retrieval.matrices import (
    Floats,
    Matrix,
    Rows,
    Sparse,
    blocks,
    holders,
    in_parallel,
    rarity,
    sample,
    scale_columns,
    unit_rows,
)
from tholos.screening.retrieval.tokens import Progress, letter_table, silent, stem_table, tokenise
from tholos.screening.retrieval.word_counts import Wording, count_wording

_TOPICS = 100
_TOPIC_RECORDS = 10_000
_TOPIC_TERMS = 100_000
_RECORDS_AT_ONCE = 5000


class Origin(NamedTuple):
    """A view is linear in its records' terms, so a score can be traced back to them."""

    terms: Sparse
    trace: Callable[[Floats], Floats]
    """Turns weights of the view's columns into weights of the terms."""
    name: Callable[[int], str]


class View(NamedTuple):
    matrix: Matrix
    """A row of length 1 for each record."""
    origin: Origin | None = None


Corpus = dict[str, View]


def build_corpus(
    titles: Sequence[str],
    abstracts: Sequence[str],
    embeddings: Floats | None = None,
    progress: Progress = silent,
) -> Corpus:
    texts = list(chain.from_iterable(zip(titles, abstracts, strict=True)))
    wording = count_wording(tokenise(texts, progress))
    makers: dict[str, Callable[[], View]] = {
        "topics": lambda: _topics(wording),
        "stems": lambda: _grouped(wording, wording.word_counts, stem_table(wording.words, texts)),
        "title": lambda: _title(wording),
    }
    corpus = {"wording": View(wording.matrix, Origin(wording.matrix, np.asarray, wording.name))}
    for done, (name, make) in enumerate(makers.items()):
        progress("Indexing", done, len(makers))
        corpus[name] = make()
    progress("Indexing", len(makers), len(makers))
    return corpus if embeddings is None else corpus | {"meaning": View(embeddings)}


def size(corpus: Corpus) -> int:
    return int(corpus["wording"].matrix.shape[0])


def _title(wording: Wording) -> View:
    used = holders(wording.title_counts)
    words = [word if held else "" for word, held in zip(wording.words, used, strict=True)]
    return _grouped(wording, wording.title_counts, letter_table(words))


def _grouped(wording: Wording, counts: Sparse, table: Sparse) -> View:
    """Return the TF-IDF view of the features that `table` gives each word."""
    parts = blocks(counts.shape[0], _RECORDS_AT_ONCE)
    held = np.sum(in_parallel(lambda part: holders(counts[part] @ table), parts), axis=0)
    table = scale_columns(table, rarity(held, counts.shape[0]) * (held > 1))
    rows = in_parallel(lambda part: unit_rows(counts[part] @ table), parts)
    return View(sparse.vstack(rows), Origin(counts, table.dot, wording.words.__getitem__))


def _topics(wording: Wording) -> View:
    """Return the view of latent semantic analysis, which learns which terms go together."""
    matrix = wording.matrix
    some = matrix[sample(np.arange(matrix.shape[0]), _TOPIC_RECORDS)]
    common = np.sort(np.argsort(-holders(some), kind="stable")[:_TOPIC_TERMS])
    table = _main_directions(some[:, common], _TOPICS)
    parts = blocks(matrix.shape[0], _RECORDS_AT_ONCE)
    rows = in_parallel(lambda part: unit_rows(matrix[part][:, common] @ table), parts)
    origin = Origin(matrix, lambda weights: _spread(table @ weights, common, matrix), wording.name)
    return View(np.vstack(rows), origin)


def _main_directions(matrix: Sparse, most: int) -> Floats:
    """Return the first right singular vectors as columns, by randomised SVD (Halko et al. 2011)."""
    basis = np.random.RandomState(0).normal(size=(matrix.shape[0], most + 10)).astype(np.float32)
    for _ in range(4):
        basis, _ = linalg.qr(matrix @ (matrix.T @ basis), mode="economic")
    terms, _ = linalg.qr(matrix.T @ basis, mode="economic")
    _, _, rotation = linalg.svd(matrix @ terms, full_matrices=False)
    return np.asarray(terms @ rotation[:most].T)


def _spread(values: Floats, columns: Rows, matrix: Sparse) -> Floats:
    spread = np.zeros(matrix.shape[1])
    spread[columns] = values
    return spread
