"""Records as weighted counts of their words and pairs of words, exactly as written.

Function words and endings stay: "we reviewed" and "a review" mark different kinds of paper.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from tholos.screening.retrieval import matrices
from tholos.screening.retrieval.tokens import Tokens

_RECORDS_AT_ONCE = 2000


class Wording(NamedTuple):
    words: list[str]
    keys: matrices.Rows
    """For each column, its word's number, plus for a pair a multiple that gives the first word."""
    matrix: matrices.Sparse
    """TF-IDF. A title's terms count twice."""
    word_counts: matrices.Sparse
    """Records by words, damped."""
    title_counts: matrices.Sparse

    def name(self, column: int) -> str:
        first, last = divmod(int(self.keys[column]), len(self.words))
        return f"{self.words[first - 1]} {self.words[last]}" if first else self.words[last]


class _Block(NamedTuple):
    keys: matrices.Rows
    counts: matrices.Sparse
    """Its columns are the block's own keys."""


def count_wording(tokens: Tokens) -> Wording:
    """Count words and pairs. `tokens` holds each record's title and then its abstract."""
    parts = matrices.blocks(len(tokens.starts) // 2, _RECORDS_AT_ONCE)
    texts = [slice(2 * part.start, 2 * part.stop) for part in parts]
    keys, matrix = _tf_idf(matrices.in_parallel(lambda block: _count_terms(tokens, block), texts))
    words, titles = zip(
        *matrices.in_parallel(lambda block: _count_words(tokens, block), texts), strict=True
    )
    return Wording(tokens.words, keys, matrix, sparse.vstack(words), sparse.vstack(titles))


def _count_words(tokens: Tokens, block: slice) -> tuple[matrices.Sparse, matrices.Sparse]:
    texts, words = tokens.of(block)
    shape, in_title = ((block.stop - block.start) // 2, len(tokens.words)), texts % 2 == 0
    return _damped(texts, words, shape), matrices.tally(
        texts[in_title] // 2, words[in_title], shape
    )


def _count_terms(tokens: Tokens, block: slice) -> _Block:
    texts, words = tokens.of(block)
    pairs = (words[:-1].astype(np.int64) + 1) * len(tokens.words) + words[1:]
    within = texts[:-1] == texts[1:]
    paired, columns = np.unique(pairs[within], return_inverse=True)
    used = np.bincount(words) > 0
    keys = np.r_[np.flatnonzero(used), paired]
    columns = np.r_[np.cumsum(used)[words] - 1, columns + used.sum()]
    shape = (block.stop - block.start) // 2, len(keys)
    return _Block(keys, _damped(np.r_[texts, texts[1:][within]], columns, shape))


def _damped(
    texts: matrices.Rows, columns: matrices.Rows, shape: tuple[int, int]
) -> matrices.Sparse:
    in_title = texts % 2 == 0
    counts = matrices.tally(
        np.r_[texts, texts[in_title]] // 2, np.r_[columns, columns[in_title]], shape
    )
    counts.data = 1 + np.log(counts.data)
    return counts


def _tf_idf(counted: list[_Block]) -> tuple[matrices.Rows, matrices.Sparse]:
    """Return the keys and the matrix. Emptying `counted` on the way saves a large copy."""
    keys = _shared_keys(counted)
    records = sum(block.counts.shape[0] for block in counted)
    rows = [_on_keys(counted.pop(0), keys) for _ in range(len(counted))]
    weights = matrices.rarity(sum(map(matrices.holders, rows), np.zeros(1, np.float32)), records)
    for number, counts in enumerate(rows):
        rows[number] = matrices.unit_rows(matrices.scale_columns(counts, weights))
    return keys, sparse.vstack(rows)


def _shared_keys(counted: list[_Block]) -> matrices.Rows:
    """Return the terms that several records hold. Most pairs are in one only, and say nothing."""
    twice = [block.keys[matrices.holders(block.counts) > 1] for block in counted]
    keys = np.concatenate([*(block.keys for block in counted), *twice])
    keys.sort()
    # The first word always stays, so that there is a column even where nothing is shared.
    repeated = np.r_[0, keys[1:][keys[1:] == keys[:-1]]]
    return np.asarray(repeated[np.diff(repeated, prepend=-1) > 0])


def _on_keys(block: _Block, keys: matrices.Rows) -> matrices.Sparse:
    places = np.searchsorted(keys, block.keys).clip(max=len(keys) - 1).astype(np.int32)
    kept = np.flatnonzero(keys[places] == block.keys)
    counts = block.counts[:, kept]
    columns = places[kept][counts.indices]
    return sparse.csr_array((counts.data, columns, counts.indptr), (counts.shape[0], len(keys)))
