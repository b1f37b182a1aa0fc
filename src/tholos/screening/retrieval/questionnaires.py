"""The monitor's questionnaire about each record: its title and most informative sentences."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tholos.screening.retrieval.lucene import inverse_frequencies
from tholos.screening.retrieval.matrices import Floats, Rows, Sparse, best_in_rows, tally
from tholos.screening.retrieval.tokens import Progress, silent, stem_table, tokenise
from tholos.text.plain import sentences

_QUESTIONS = 5


class Questionnaires(NamedTuple):
    records: Sparse
    """Records by stems: counts."""
    idf: Floats
    """Taken from the whole collection, as a small profile would make its topic look common."""
    sentences: Sparse
    """Sentences by stems: counts."""
    asked: Sparse
    """Records by sentences: which are its questions."""
    texts: list[str]
    """Each sentence as written."""
    stems: list[str]
    """A word for each stem."""


def draw_up(
    titles: Sequence[str], abstracts: Sequence[str], progress: Progress = silent
) -> Questionnaires:
    split = [[title, *sentences(text)] for title, text in zip(titles, abstracts, strict=True)]
    texts = [sentence for record in split for sentence in record]
    record_of = np.repeat(np.arange(len(split)), list(map(len, split)))
    tokens = tokenise(texts, progress)
    table = stem_table(tokens.words, texts)
    counts = tally(*tokens.of(slice(0, len(texts))), (len(texts), len(tokens.words))) @ table
    members = tally(record_of, np.arange(len(texts)), (len(split), len(texts)))
    words = [tokens.words[word] for word in table.argmax(axis=0)]
    records, asked = members @ counts, _most_informative(counts, record_of)
    return Questionnaires(records, inverse_frequencies(records), counts, asked, texts, words)


def _most_informative(counts: Sparse, record_of: Rows) -> Sparse:
    """Choose sentences by their terms' mean TF-ISF: tf × log(sentences / those with the term)."""
    terms = np.diff(counts.indptr)
    sentence = np.repeat(np.arange(len(record_of)), terms)
    record = record_of[sentence]
    uses = record * counts.shape[1] + counts.indices
    _, use, holding = np.unique(uses, return_inverse=True, return_counts=True)
    weights = counts.data * np.log(np.bincount(record_of)[record] / holding[use])
    worded = np.flatnonzero(terms)
    means = np.bincount(sentence, weights, len(record_of))[worded] / terms[worded]
    # A title is always asked. TF-ISF would pass it over, since its terms recur.
    means[np.diff(record_of, prepend=-1)[worded] > 0] = np.inf
    shape = (record_of[-1] + 1, len(record_of))
    return best_in_rows(
        sparse.csr_array((1 + means, (record_of[worded], worded)), shape), _QUESTIONS
    )
