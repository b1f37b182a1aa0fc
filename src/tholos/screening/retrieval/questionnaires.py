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
    """From the whole collection: in a small profile, what marks the topic would look common."""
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
    owners = np.repeat(np.arange(len(split)), list(map(len, split)))
    tokens = tokenise(texts, progress)
    table = stem_table(tokens.words, texts)
    counts = tally(*tokens.of(slice(0, len(texts))), (len(texts), len(tokens.words))) @ table
    members = tally(owners, np.arange(len(texts)), (len(split), len(texts)))
    words = [tokens.words[word] for word in table.argmax(axis=0)]
    records, asked = members @ counts, _most_informative(counts, owners)
    return Questionnaires(records, inverse_frequencies(records), counts, asked, texts, words)


def _most_informative(counts: Sparse, owners: Rows) -> Sparse:
    """By TF-ISF: the mean over a sentence's terms of tf × log(sentences / those with the term)."""
    terms = np.diff(counts.indptr)
    sentence = np.repeat(np.arange(len(owners)), terms)
    record = owners[sentence]
    uses = record * counts.shape[1] + counts.indices
    _, use, holding = np.unique(uses, return_inverse=True, return_counts=True)
    weights = counts.data * np.log(np.bincount(owners)[record] / holding[use])
    worded = np.flatnonzero(terms)
    means = np.bincount(sentence, weights, len(owners))[worded] / terms[worded]
    # A title is always asked. TF-ISF would pass it over, since its terms recur.
    means[np.diff(owners, prepend=-1)[worded] > 0] = np.inf
    shape = (owners[-1] + 1, len(owners))
    return best_in_rows(sparse.csr_array((1 + means, (owners[worded], worded)), shape), _QUESTIONS)
