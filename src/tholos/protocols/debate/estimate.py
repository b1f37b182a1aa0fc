"""What a debate is likely to use if it runs all its rounds and no call is retried."""

from collections.abc import Iterator, Mapping

from tholos.models.names import ModelRef
from tholos.models.prompt import TOKENS_PER_WORD, Profile
from tholos.panels.budget import Call, spending_on, template_tokens
from tholos.panels.templates import answer_words
from tholos.protocols.debate.turns import TURN_WORDS, evidence_tokens, reply_tokens
from tholos.runs.run import Spending
from tholos.study.schema import Study

# Typical sizes, in tokens.
_PERSONA = 75
_CLAIM = 35
_PASSAGES = 650
_SUMMARY = 600


def estimate(study: Study, profiles: Mapping[ModelRef, Profile]) -> Spending:
    return spending_on(_calls(study, profiles), profiles)


def _calls(study: Study, profiles: Mapping[ModelRef, Profile]) -> Iterator[Call]:
    def size(model: ModelRef, *names: str) -> int:
        return sum(template_tokens(study, profiles[model], name) for name in names)

    chair, transcript = study.facilitator_model, 0
    if isinstance(study.panel, int):
        yield chair, size(chair, "viewpoints"), _PERSONA * study.size
    for past in range(study.rounds.most):
        before = transcript
        for seat in range(study.size):
            model = study.seat_model(seat)
            profile = profiles[model]
            turn = int(answer_words(study, profile, TURN_WORDS) * TOKENS_PER_WORD)
            read = size(model, "debater", "turn") + _PERSONA + (_CLAIM if past else 0)
            if profile.guided:
                stances = 2 if past else 0
                yield from [(model, _PERSONA + _CLAIM, 1)] * stances
                evidence = 4 * _CLAIM
            else:
                evidence = min(_PASSAGES, evidence_tokens(profile))
                read += transcript if study.turns == "sequential" else before
            if study.search or study.seat_evidence(seat):
                read += evidence
            yield model, min(read, profile.window - reply_tokens(study, profile)), turn
            transcript += turn
    if not profiles[chair].guided:
        read = size(chair, "summary") + transcript
        yield chair, min(read, profiles[chair].window * 3 // 4), _SUMMARY
