"""Make each method ready for a collection."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from tholos.screening.retrieval import expansion, lucene, tfidf
from tholos.screening.retrieval.corpus import build_corpus
from tholos.screening.retrieval.experts import seated
from tholos.screening.retrieval.matrices import NO_ROWS, Floats, Rows, blocks, in_parallel
from tholos.screening.retrieval.panel import deliberate
from tholos.screening.retrieval.questionnaires import Questionnaires, draw_up
from tholos.screening.retrieval.ratings import Grounds, Labels, Method, Ratings
from tholos.screening.retrieval.tokens import Progress, silent
from tholos.screening.retrieval.traces import trace
from tholos.text.plain import sentences

_RETRIEVAL = {"expansion": expansion, "tfidf": tfidf}
METHODS = ("panel", *_RETRIEVAL)


def prepare(
    name: str,
    titles: Sequence[str],
    abstracts: Sequence[str],
    embeddings: Floats | None = None,
    progress: Progress = silent,
) -> Method:
    if module := _RETRIEVAL.get(name):
        forms = draw_up(titles, abstracts, progress)
        return Method(partial(module.rate, forms), partial(module.grounds, forms))
    corpus = build_corpus(titles, abstracts, embeddings, progress)

    def grounds(labels: Labels, row: int) -> list[Grounds]:
        _, examples = deliberate(corpus, labels, NO_ROWS)
        text = [titles[row], *sentences(abstracts[row])]
        return [trace(e, corpus, examples, labels.relevant, row, text) for e in seated(corpus)]

    return Method(lambda labels, rows: deliberate(corpus, labels, rows)[0], grounds)


_RECORDS_AT_ONCE = 1000


def rate(forms: Questionnaires, labels: Labels, rows: Rows) -> Ratings:
    index = lucene.index(forms.records[labels.relevant], forms.idf)
    parts = blocks(len(rows), _RECORDS_AT_ONCE)
    scores = in_parallel(lambda part: lucene.search(forms.records[rows[part]], index).scores, parts)
    return Ratings(["tfidf"], np.ones(1), np.concatenate(scores)[None, None])


def grounds(forms: Questionnaires, labels: Labels, row: int) -> list[Grounds]:
    index = lucene.index(forms.records[labels.relevant], forms.idf)
    query = forms.records[[row]]
    found = lucene.search(query, index).documents
    stems = lucene.leading((found.sign() @ index.weights.T).multiply(query).multiply(forms.idf))
    nearest = labels.relevant[lucene.leading(found)]
    return [Grounds([forms.stems[stem] for stem in stems], [], [], nearest.tolist())]
