"""What a debate is likely to use if it runs all its rounds and no call is retried."""

from collections.abc import Iterator, Mapping

from tholos.models.names import ModelRef
from tholos.models.prompt import TOKENS_PER_WORD, Profile, estimate_tokens
from tholos.panels.templates import VARIABLES, answer_words, render
from tholos.protocols.debate.cues import evidence_tokens
from tholos.protocols.debate.turns import TURN_WORDS, reply_tokens
from tholos.runs.run import Spending
from tholos.study.schema import Study

# Typical sizes, in tokens.
_PERSONA = 75
_CLAIM = 35
_PASSAGES = 650
_SUMMARY = 600


def estimate(study: Study, profiles: Mapping[ModelRef, Profile]) -> Spending:
    spending = Spending()
    for model, read, written in _calls(study, profiles):
        spending.add(read, written, profiles[model].cost(read, written))
    return spending


def _calls(
    study: Study, profiles: Mapping[ModelRef, Profile]
) -> Iterator[tuple[ModelRef, int, int]]:
    def size(model: ModelRef, *names: str) -> int:
        texts = (render(study, profiles[model], name, **VARIABLES[name]) for name in names)
        return sum(map(estimate_tokens, texts))

    chair, transcript = study.facilitator_model, 0
    if isinstance(study.panel, int):
        yield chair, size(chair, "viewpoints"), _PERSONA * study.size
    for past in range(study.rounds.most):
        before = transcript
        for seat in range(study.size):
            model = study.seat_model(seat)
            profile = profiles[model]
            turn = int(answer_words(study, profile, TURN_WORDS) * TOKENS_PER_WORD)
            read = size(model, "debater", "turn") + _PERSONA + _CLAIM * bool(past)
            evidence = bool(study.search or study.seat_evidence(seat))
            if profile.guided:
                yield from [(model, _PERSONA + _CLAIM, 1)] * 2 * bool(past)
                read += 4 * _CLAIM * evidence
            else:
                read += min(_PASSAGES, evidence_tokens(profile)) * evidence
                read += transcript if study.turns == "sequential" else before
            yield model, min(read, profile.window - reply_tokens(study, profile)), turn
            transcript += turn
    if not profiles[chair].guided:
        yield (
            chair,
            min(size(chair, "summary") + transcript, profiles[chair].window * 3 // 4),
            _SUMMARY,
        )
