"""Keep a screening's unread records in order of likelihood while people decide on them.

Learning happens on a thread of its own. Where it is slow, the next record comes from the ranking
before, so nobody waits for it.
"""

import time
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from threading import Lock
from typing import NamedTuple

from tholos.references.record import Record
from tholos.runs.run import Run
from tholos.runs.screening.standings import unread
from tholos.screening.retrieval.active import Ranking, rank_unread
from tholos.screening.retrieval.corpus import Corpus, build_corpus
from tholos.screening.retrieval.traces import term_pulls
from tholos.store.mirror import Mirror
from tholos.text.stems import keywords, language_of

_UNNOTICED_SECONDS = 0.04
_INDEXING_SECONDS = 15
"""How long a first record is held back for the collection to be indexed."""
_TERMS = 10


class Highlights(NamedTuple):
    """Words of one record, as `split_words` gives them."""

    in_favour: frozenset[str] = frozenset()
    against: frozenset[str] = frozenset()


class Offer(NamedTuple):
    record: str | None
    ranked: bool
    """False where it was drawn at random, for the sample or for want of a ranking."""


class _Index(NamedTuple):
    edition: tuple[int, str]
    ids: list[str]
    """Of the first rows. The rest only teach."""
    rows: dict[str, int]
    corpus: Corpus


class _Learned(NamedTuple):
    indexed: _Index
    ranking: Ranking
    seconds: float


@dataclass
class _Pupil:
    """What is learned from one screener, and from no other."""

    lesson: object = None
    job: Future[None] | None = None
    learned: _Learned | None = None


class Ranker:
    def __init__(self, mirror: Mirror) -> None:
        self._mirror = mirror
        self._index: _Index | None = None
        self._pupils: dict[str, _Pupil] = {}
        self._worker = ThreadPoolExecutor(1, "ranking")
        self._lock = Lock()

    def offer(self, screener: str) -> Offer:
        """The sample's next record that waits for this screener, or else the likeliest."""
        with self._mirror.current() as run:
            sample = run.collection.sample
            if sample and (drawn := _first(sample, set(unread(run, screener)))):
                return Offer(drawn, False)
        learned = self._freshest(screener)
        with self._mirror.current() as run:
            waiting = set(unread(run, screener))
            if ranked := _first(_in_order(learned) or run.collection.ratings, waiting):
                return Offer(ranked, True)
            order = list(run.collection.records)
            run.random("reading").shuffle(order)
            return Offer(_first(order, waiting), False)

    def terms(self, screener: str, record: Record) -> Highlights:
        learned = self._pupils.get(screener, _Pupil()).learned
        if not learned or record.id not in learned.indexed.rows or not learned.ranking.weights:
            return Highlights()
        view, weights = learned.indexed.corpus["wording"], learned.ranking.weights["wording"]
        language = language_of(f"{record.title} {record.abstract}")
        pulls: dict[str, float] = {}
        for term, pull in term_pulls(view, weights, learned.indexed.rows[record.id]).items():
            for word in keywords(term, language):
                pulls[word] = pulls.get(word, 0) + pull
        words = sorted((word for word in pulls if not word.isdigit()), key=pulls.__getitem__)
        least = max(map(abs, pulls.values()), default=0) / 8
        return Highlights(
            frozenset(word for word in words[-_TERMS:] if pulls[word] > least),
            frozenset(word for word in words[: _TERMS // 2] if pulls[word] < -least),
        )

    def _freshest(self, screener: str) -> _Learned | None:
        with self._mirror.current() as run:
            lesson = (_edition(run), _labels(run, screener))
            teaches = bool(lesson[0][1]) or any(lesson[1].values())
            teaches |= any(label for _, label in run.collection.outside)
        with self._lock:
            pupil = self._pupils.setdefault(screener, _Pupil())
            if lesson != pupil.lesson:
                if pupil.job:
                    pupil.job.cancel()  # if it has not begun
                pupil.lesson, pupil.job = lesson, self._worker.submit(self._learn, screener)
            job, last = pupil.job, pupil.learned
        assert job
        if teaches and (not last or last.indexed.edition != lesson[0]):
            wait([job], _INDEXING_SECONDS)
        elif last and last.seconds < _UNNOTICED_SECONDS:
            wait([job], _UNNOTICED_SECONDS)
        if job.done() and not job.cancelled():
            job.result()  # a fault must not pass for a ranking that stands still
        return pupil.learned if teaches else None

    def _learn(self, screener: str) -> None:
        with self._mirror.current() as run:
            edition, labels = _edition(run), _labels(run, screener)
            records, teachers = list(run.collection.records.values()), list(run.collection.outside)
        if criteria := edition[1]:
            teachers.append((Record("", criteria, "", {}), True))
        if not self._index or self._index.edition != edition:
            self._index = _index(edition, records, [record for record, _ in teachers])
        known = {self._index.rows[id]: label for id, label in labels.items()}
        known |= {row: label for row, (_, label) in enumerate(teachers, len(records))}
        if any(known.values()):
            began = time.monotonic()
            ranking = rank_unread(self._index.corpus, known)
            learned = _Learned(self._index, ranking, time.monotonic() - began)
            self._pupils[screener].learned = learned


def _edition(run: Run) -> tuple[int, str]:
    assert run.study.screening
    return run.collection.edition, run.study.screening.criteria


def _labels(run: Run, screener: str) -> dict[str, bool]:
    decisions = run.collection.decided_by(screener).items()
    return {id: each.choice == "include" for id, each in decisions if each.choice != "unsure"}


def _index(edition: tuple[int, str], records: list[Record], teachers: list[Record]) -> _Index:
    every, ids = [*records, *teachers], [record.id for record in records]
    corpus = build_corpus([each.title for each in every], [each.abstract for each in every])
    return _Index(edition, ids, {id: row for row, id in enumerate(ids)}, corpus)


def _in_order(learned: _Learned | None) -> Iterable[str] | None:
    return map(learned.indexed.ids.__getitem__, learned.ranking.rows) if learned else None


def _first(order: Iterable[str], waiting: set[str]) -> str | None:
    return next((id for id in order if id in waiting), None)
