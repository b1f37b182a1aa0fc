"""How far apart the panelists are, how far each moved, and how near each stays to their beliefs."""

from collections.abc import Iterable
from functools import partial
from statistics import fmean
from typing import TYPE_CHECKING

from tholos.runs.entries import Convergence, Key, Position
from tholos.runs.events import Event, Measured
from tholos.runs.run import Round, Run
from tholos.runs.steps import Embed, Step

if TYPE_CHECKING:
    from tholos.stats.distance import Vectors


def measure(run: Run) -> list[Step]:
    steps: list[Step] = []
    for round in run.rounds if run.study.embeddings else []:
        key = Key(round.number, "convergence")
        unmeasured = round.convergence is None and key not in run.failures
        if round.counted and not round.items and unmeasured:
            texts = [text for triple in _texts(run, round).values() for text in triple if text]
            steps.append(Embed(key, texts, partial(_read, run, round)))
    return steps


def _texts(run: Run, round: Round) -> dict[str, tuple[str, str, str]]:
    """Return each panelist's answer, their answer in the round before, and their beliefs."""
    texts = {}
    for seat in run.panel:
        if answer := round.given(seat.id):
            before = run.rounds[round.number - 2].given(seat.id) if round.number > 1 else None
            previous = before.text if before else None
            texts[seat.id] = (answer.text or "", previous or "", " ".join(seat.beliefs))
    return texts


def _read(run: Run, round: Round, vectors: dict[str, "Vectors"]) -> list[Event]:
    from tholos.stats.distance import distance, distances_to_others

    texts = _texts(run, round)
    answers = [vectors[answer] for answer, _, _ in texts.values()]
    spreads = distances_to_others(answers) if len(answers) > 1 else [None]
    positions = {}
    for (panelist, (answer, previous, beliefs)), spread in zip(texts.items(), spreads, strict=True):
        vector = vectors[answer]
        positions[panelist] = Position(
            spread=_mean([spread]),
            movement=_mean([distance(vector, vectors[previous])] if previous else []),
            belief_similarity=_mean([1 - distance(vector, vectors[beliefs])] if beliefs else []),
        )
    means = {
        name: _mean(getattr(position, name) for position in positions.values())
        for name in Position.model_fields
    }
    return [Measured(round=round.number, convergence=Convergence(**means, panelists=positions))]


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return round(fmean(known), 4) if known else None
