"""How much of a turn is new, and which sentences best stand for the debate.

A sentence is old if an earlier one has most of its words, which is known at once, or means much
the same, which embeddings show a moment later. Novelty is the share of a turn in new sentences.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from tholos.protocols.debate.history import Turn, awaits_comparison, every_turn, heard
from tholos.runs.entries import Key
from tholos.runs.events import Compared, Event
from tholos.runs.run import Round, Run
from tholos.runs.steps import Embed, Step
from tholos.text.spoken import gist

if TYPE_CHECKING:
    from tholos.stats.distance import Vectors

_SAME_WORDS = 0.75
_SAME_MEANING = 0.65
"""A cosine, once the topic is taken out. Different points on one topic seldom pass 0.6."""
_DIGEST_SENTENCES = 60


def in_other_words(sentence: str, earlier: Iterable[str]) -> bool:
    own = gist(sentence)
    return all(len(own & gist(other)) < _SAME_WORDS * len(own) for other in earlier)


def by_wording(sentences: Sequence[str], earlier: Sequence[Turn]) -> float | None:
    """Return the share of a turn that is newly worded, or None if nothing came before it."""
    said = [sentence for turn in earlier for sentence in turn.sentences]
    return _share(sentences, [in_other_words(each, said) for each in sentences]) if said else None


def by_meaning(
    sentences: Sequence[str], said: Sequence[str], vectors: dict[str, "Vectors"], topic: str
) -> float:
    from tholos.stats.distance import apart_from, nearest

    own, others = (
        apart_from([vectors[s] for s in each], vectors[topic]) for each in (sentences, said)
    )
    fresh = [
        likeness < _SAME_MEANING and in_other_words(sentence, said)
        for sentence, likeness in zip(sentences, nearest(own, others), strict=True)
    ]
    return _share(sentences, fresh)


def compare(run: Run) -> list[Step]:
    steps: list[Step] = []
    for round in run.rounds:
        if awaits_comparison(run, round.number):
            turns = [turn for turn in every_turn(run) if turn.round <= round.number]
            texts = [run.study.question, *(each for turn in turns for each in turn.sentences)]
            key = Key(round.number, "compare")
            steps.append(Embed(key, texts, partial(_read, run, round, turns)))
    return steps


def _read(run: Run, round: Round, turns: list[Turn], vectors: dict[str, "Vectors"]) -> list[Event]:
    from tholos.stats.distance import representatives

    novelty = {}
    for turn in turns[-len(round.turns()) :]:
        said = [s for other in heard(run, round.number, turn.seat.id) for s in other.sentences]
        if said and turn.sentences:
            novelty[turn.answer.id] = by_meaning(turn.sentences, said, vectors, run.study.question)
    every = [(turn, sentence) for turn in turns for sentence in turn.sentences]
    speakers = [turn.seat.id for turn, _ in every]
    best = representatives([vectors[each] for _, each in every], speakers, _DIGEST_SENTENCES)
    digest = [(every[row][0].answer.id, every[row][1]) for row in best]
    return [Compared(round=round.number, novelty=novelty, digest=digest)]


def _share(sentences: Sequence[str], fresh: Sequence[bool]) -> float:
    new = sum(len(each) for each, counts in zip(sentences, fresh, strict=True) if counts)
    return round(new / max(sum(map(len, sentences)), 1), 3)
