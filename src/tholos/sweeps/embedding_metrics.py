"""The measures that need embeddings, taken in the same way whatever the protocol."""

from collections.abc import Iterable
from functools import partial
from statistics import fmean
from typing import TYPE_CHECKING

from tholos.runs.entries import Key
from tholos.runs.events import Drafted, Event
from tholos.runs.run import Round, Run
from tholos.runs.steps import Embed
from tholos.sweeps.baseline import OUTSIDE_ROUNDS

if TYPE_CHECKING:
    from tholos.stats.distance import Vectors

KEY = Key(OUTSIDE_ROUNDS, "gauge")


def words_of(round: Round) -> dict[str, str]:
    """Return all that each panelist wrote in the round: an answer, a turn, or reasons."""
    said: dict[str, list[str]] = {}
    for (panelist, _), answer in sorted(round.answers.items()):
        if answer.status == "answered" and answer.text:
            said.setdefault(panelist, []).append(answer.text)
    return {panelist: " ".join(texts) for panelist, texts in said.items()}


def steps(run: Run) -> list[Embed]:
    if not run.study.embeddings or KEY in run.drafts or KEY in run.failures:
        return []
    rounds = list(filter(None, map(words_of, run.rounds)))
    if not rounds:
        return []
    personas = {seat.id: " ".join(seat.beliefs) or seat.background for seat in run.seats.values()}
    texts = [*rounds[0].values(), *rounds[-1].values(), *filter(None, personas.values())]
    return [Embed(KEY, texts, partial(_read, rounds, personas))]


def _read(
    rounds: list[dict[str, str]], personas: dict[str, str], vectors: dict[str, "Vectors"]
) -> list[Event]:
    from tholos.stats.distance import distance, distances_to_others

    def spread(said: dict[str, str]) -> float | None:
        rows = [vectors[text] for text in said.values()]
        return _mean(distances_to_others(rows)) if len(rows) > 1 else None

    likeness = (
        1 - distance(vectors[text], vectors[personas[panelist]])
        for panelist, text in rounds[-1].items()
        if personas.get(panelist)
    )
    figures = {
        "first_spread": spread(rounds[0]),
        "final_spread": spread(rounds[-1]) if len(rounds) > 1 else None,
        "persona_consistency": _mean(likeness),
    }
    return [Drafted(key=KEY, draft=figures)]


def _mean(values: Iterable[float]) -> float | None:
    return round(fmean(known), 4) if (known := list(values)) else None
