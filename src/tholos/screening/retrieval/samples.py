"""Draw a random sample of the records, and know it again from its labels alone.

The records stand in a ring, in an order that is a hash of their text, and a sample is a stretch of
that ring. Nothing has to be stored, and a file of labels may be sorted, saved or sent anywhere.
Labels that were chosen in any other way lie scattered around the ring.
"""

import random
from collections import Counter
from collections.abc import Sequence
from hashlib import sha256
from typing import NamedTuple

import numpy as np
from scipy.stats import hypergeom

from tholos.screening.retrieval.matrices import NO_ROWS, Flags, Rows
from tholos.text.plain import fingerprint

_COINCIDENCE = 1e-4
_HASHED_CHARACTERS = 300


class Found(NamedTuple):
    rows: Rows = NO_ROWS
    """The sample, in the order drawn."""
    gaps: Rows = NO_ROWS
    """The rows of the sample that have no label."""


def ring_of(texts: Sequence[str]) -> Rows:
    """Return the rows in ring order. Files of labels depend on it, so it must never change.

    A record without text cannot be labelled, and is left out.
    """
    copies: Counter[str] = Counter()
    places = {}
    for row, text in enumerate(texts):
        if key := fingerprint(text[:_HASHED_CHARACTERS]):
            copies[key] += 1
            places[row] = sha256(f"{copies[key]} {key}".encode()).digest()
    return np.array(sorted(places, key=places.__getitem__), np.intp)


def draw(ring: Rows, size: int, seed: int | None = None, first: int | None = None) -> Rows:
    """Draw a sample. It begins with any smaller one that has the same seed or `first` row."""
    if first is not None:
        start = ring.tolist().index(first)
    else:
        start = random.Random(seed).randrange(len(ring)) if seed else 0
    return np.roll(ring, -start)[:size]


def find(ring: Rows, labelled: Rows) -> Found:
    """Return the sample among the labelled rows, if they hold one."""
    has_label = np.isin(ring, labelled)
    total = int(has_label.sum())
    if total in (0, len(ring)):
        return Found()
    blanks = np.flatnonzero(~has_label)
    lengths = np.diff(blanks, append=blanks[0] + len(ring)) - 1
    start, size = blanks[lengths.argmax()] + 1, int(lengths.max())
    ring, has_label = np.roll(ring, -start), np.roll(has_label, -start)
    # Where most records have a label, a long stretch of them arises by chance.
    if len(ring) * hypergeom.pmf(size, len(ring), total, size) > _COINCIDENCE:
        return Found()
    after = _reach(has_label[size:])
    before = _reach(has_label[size + after :][::-1])
    rows = np.roll(ring, before)[: before + size + after]
    return Found(rows, rows[~np.isin(rows, labelled)])


def _reach(has_label: Flags) -> int:
    """Return how far a sample goes on past a gap: as far as labels clearly outnumber blanks.

    The records that were skipped may be the hard ones, so they must not be ignored.
    """
    if not has_label.any():
        return 0
    lead = np.where(has_label, np.cumsum(np.where(has_label, 1, -1)), -np.inf)
    length = int(lead.argmax()) + 1
    chance = hypergeom.sf(has_label[:length].sum() - 1, len(has_label), has_label.sum(), length)
    return length if chance < _COINCIDENCE else 0
