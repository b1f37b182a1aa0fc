"""Search passages by keyword and by meaning, and fuse the two rankings.

Vectors arrive while searches go on, and a passage that has none yet is at no disadvantage.
"""

import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from tholos.evidence.passages import Passage
from tholos.stats.distance import Vectors
from tholos.text.stems import keywords, language_of, stems, terms

_CANDIDATES = 40
_MOST_KEYWORDS = 64
_DAMPING = 10
"""The constant of reciprocal rank fusion. The usual 60 suits lists of thousands."""
_SURE_WORDS = 3
_FEW_WORDS = 4
_FEW_PASSAGES = 20
# Cosine similarities. To an English model, all text in another language looks somewhat alike.
_RELATED = 0.3
_RELATED_NOT_ENGLISH = 0.6
_PLAUSIBLE = 0.2


class Index:
    """Safe to use from many threads."""

    def __init__(self) -> None:
        self.passages: list[Passage] = []
        self._languages: list[str] = []
        self._vectors: Vectors = np.empty((0, 0), np.float32)
        self._lock = threading.Lock()
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        self._database.execute("CREATE VIRTUAL TABLE words USING fts5(terms, tokenize=ascii)")

    def add(self, passages: Sequence[Passage]) -> range:
        """Index one document's passages, and return their rows."""
        language = language_of(" ".join(p.text for p in passages[:: len(passages) // 6 + 1]))
        texts = [" ".join(terms(passage.text, language)) for passage in passages]
        with self._lock:
            rows = range(len(self.passages), len(self.passages) + len(passages))
            insert = "INSERT INTO words (rowid, terms) VALUES (?, ?)"
            self._database.executemany(insert, zip(rows, texts, strict=True))
            self.passages += passages
            self._languages += [language] * len(passages)
        return rows

    def place(self, vectors: Mapping[int, Vectors]) -> None:
        with self._lock:
            for row, vector in vectors.items():
                if row >= len(self._vectors):
                    grown = np.full((len(self.passages), len(vector)), np.nan, np.float32)
                    grown.flat[: self._vectors.size] = self._vectors.flat
                    self._vectors = grown
                self._vectors[row] = vector

    def search(
        self, query: str, within: Sequence[range], most: int, vector: Vectors | None = None
    ) -> list[int]:
        """Return the rows of the best passages, leaving out unrelated ones."""
        words = list(dict.fromkeys(keywords(query, language_of(query))))[:_MOST_KEYWORDS]
        with self._lock:
            allowed = np.zeros(len(self.passages), bool)
            for rows in within:
                allowed[rows.start : rows.stop] = True
            similarity = np.full(len(self.passages), np.nan, np.float32)  # NaN means unknown.
            if vector is not None and len(self._vectors):
                similarity[: len(self._vectors)] = np.einsum("ij,j", self._vectors, vector)
            shared = dict(islice(self._matches(words, allowed), _CANDIDATES))
        by_word = _relevant(shared, len(words), int(allowed.sum()), similarity)
        scores = {
            row: (2 if np.isnan(similarity[row]) else 1) / (_DAMPING + rank)
            for rank, row in enumerate(by_word)
        }
        for rank, row in enumerate(_nearest(similarity, allowed)):
            least = _RELATED if self._languages[row] == "english" else _RELATED_NOT_ENGLISH
            if row in scores or similarity[row] >= least:
                scores[row] = scores.get(row, 0) + 1 / (_DAMPING + rank)
        distinct: dict[str, int] = {}
        for row in sorted(scores, key=lambda row: -scores[row]):
            distinct.setdefault(self.passages[row].text, row)
        return list(distinct.values())[:most]

    def _matches(self, words: list[str], allowed: NDArray[np.bool_]) -> Iterator[tuple[int, int]]:
        """Yield rows in BM25 order, each with how many of the query's terms it has."""
        wanted = {stem for language in set(self._languages) for stem in stems(words, language)}
        if not wanted:
            return
        match = " OR ".join(f'"{term}"' for term in sorted(wanted))
        ranked = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY bm25(words), rowid"
        for (row,) in self._database.execute(ranked, [match]).fetchall():
            if allowed[row]:
                found = self._database.execute("SELECT terms FROM words WHERE rowid = ?", [row])
                yield row, len(wanted.intersection(found.fetchone()[0].split()))


def _relevant(shared: dict[int, int], words: int, passages: int, similarity: Vectors) -> list[int]:
    """Drop rows that may share a word or two by chance, unless their meaning agrees."""
    sure = min(_SURE_WORDS, words / 2)
    least = 2 if passages > _FEW_PASSAGES and words > _FEW_WORDS else 1
    return [
        row
        for row, matched in shared.items()
        if matched >= sure
        or similarity[row] >= _PLAUSIBLE
        or (matched >= least and np.isnan(similarity[row]))
    ]


def _nearest(similarity: Vectors, allowed: NDArray[np.bool_]) -> list[int]:
    rows = np.flatnonzero(allowed & ~np.isnan(similarity))
    return [int(row) for row in rows[np.argsort(-similarity[rows], kind="stable")[:_CANDIDATES]]]
