"""A collection, tokenised once, in the views that the panel's experts take of it."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from tholos.screening.retrieval import matrices
from tholos.screening.retrieval.tokens import Progress, letter_table, silent, stem_table, tokenise
from tholos.screening.retrieval.word_counts import Wording, count_wording

_TOPICS = 100
_TOPIC_RECORDS = 10_000
_TOPIC_TERMS = 100_000
_RECORDS_AT_ONCE = 5000


class Origin(NamedTuple):
    """A view is linear in its records' terms, so a score can be traced back to them."""

    terms: matrices.Sparse
    trace: Callable[[matrices.Floats], matrices.Floats]
    """Turns weights of the view's columns into weights of the terms."""
    name: Callable[[int], str]


class View(NamedTuple):
    matrix: matrices.Matrix
    """A row of length 1 for each record."""
    origin: Origin | None = None


Corpus = dict[str, View]


def build_corpus(
    titles: Sequence[str],
    abstracts: Sequence[str],
    embeddings: matrices.Floats | None = None,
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
    used = matrices.holders(wording.title_counts)
    words = [word if held else "" for word, held in zip(wording.words, used, strict=True)]
    return _grouped(wording, wording.title_counts, letter_table(words))


def _grouped(wording: Wording, counts: matrices.Sparse, table: matrices.Sparse) -> View:
    """Return the TF-IDF view of the features that `table` gives each word."""
    parts = matrices.blocks(counts.shape[0], _RECORDS_AT_ONCE)
    held = np.sum(
        matrices.in_parallel(lambda part: matrices.holders(counts[part] @ table), parts), axis=0
    )
    table = matrices.scale_columns(table, matrices.rarity(held, counts.shape[0]) * (held > 1))
    rows = matrices.in_parallel(lambda part: matrices.unit_rows(counts[part] @ table), parts)
    return View(sparse.vstack(rows), Origin(counts, table.dot, wording.words.__getitem__))


def _topics(wording: Wording) -> View:
    """Return the view of latent semantic analysis, which learns which terms go together."""
    matrix = wording.matrix
    some = matrix[matrices.sample(np.arange(matrix.shape[0]), _TOPIC_RECORDS)]
    common = np.sort(np.argsort(-matrices.holders(some), kind="stable")[:_TOPIC_TERMS])
    table = _main_directions(some[:, common], _TOPICS)
    parts = matrices.blocks(matrix.shape[0], _RECORDS_AT_ONCE)
    rows = matrices.in_parallel(
        lambda part: matrices.unit_rows(matrix[part][:, common] @ table), parts
    )
    origin = Origin(matrix, lambda weights: _spread(table @ weights, common, matrix), wording.name)
    return View(np.vstack(rows), origin)


def _main_directions(matrix: matrices.Sparse, most: int) -> matrices.Floats:
    """Return the first right singular vectors as columns, by randomised SVD (Halko et al. 2011)."""
    basis = np.random.RandomState(0).normal(size=(matrix.shape[0], most + 10)).astype(np.float32)
    for _ in range(4):
        basis, _ = linalg.qr(matrix @ (matrix.T @ basis), mode="economic")
    terms, _ = linalg.qr(matrix.T @ basis, mode="economic")
    _, _, rotation = linalg.svd(matrix @ terms, full_matrices=False)
    return np.asarray(terms @ rotation[:most].T)


def _spread(
    values: matrices.Floats, columns: matrices.Rows, matrix: matrices.Sparse
) -> matrices.Floats:
    spread = np.zeros(matrix.shape[1])
    spread[columns] = values
    return spread
