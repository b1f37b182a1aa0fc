"""What a nominal group is likely to use if no two ideas merge and no call is retried."""

from collections.abc import Iterator, Mapping
from math import ceil

from tholos.models.names import ModelRef
from tholos.models.prompt import TOKENS_PER_WORD, Profile
from tholos.panels import materials
from tholos.panels.budget import CAST_ROLE, Call, casting_calls, spending_on, template_tokens
from tholos.panels.templates import answer_words
from tholos.protocols.nominal import ballots, explanations, merge, small
from tholos.protocols.nominal.ideas import ideas_each
from tholos.protocols.nominal.results import places
from tholos.runs.run import Spending
from tholos.study.schema import Study

_IDEA = 25
"""An idea's typical size, in tokens."""


def estimate(study: Study, profiles: Mapping[ModelRef, Profile]) -> Spending:
    seats = [profiles[study.seat_model(seat)] for seat in range(study.size)]
    ideas, own = sum(_ideas_from(study, seat) for seat in seats), profiles[study.facilitator_model]
    calls = [*casting_calls(study, own), *_merging(study, own, ideas)]
    for seat, profile in enumerate(seats):
        calls += ((study.seat_model(seat), *each) for each in _member(study, seat, profile, ideas))
    return spending_on(calls, profiles)


def _ideas_from(study: Study, profile: Profile) -> int:
    return ideas_each(study, small.MOST_IDEAS) if profile.guided else ideas_each(study)


def _merging(study: Study, profile: Profile, ideas: int) -> list[Call]:
    calls = 0 if profile.guided else ceil(ideas / merge.most_read(profile))
    each = _IDEA * ideas // (calls or 1)
    read = template_tokens(study, profile, "merge") + each
    return [(study.facilitator_model, read, each // 3)] * calls


def _member(study: Study, seat: int, profile: Profile, ideas: int) -> Iterator[tuple[int, int]]:
    def size(name: str) -> int:
        return role + template_tokens(study, profile, name)

    role = template_tokens(study, profile, "member") + CAST_ROLE
    own, answer = _ideas_from(study, profile), int(answer_words(study, profile) * TOKENS_PER_WORD)
    yield size("ideas") + materials.evidence_tokens(study, seat, profile), answer
    if profile.guided:
        yield from [(size("clarify") + _IDEA, _IDEA)] * own
        yield from [(template_tokens(study, profile, "stance") + CAST_ROLE + 2 * _IDEA, 1)] * ideas
        return
    explanation = answer // explanations.SHARE_OF_WORDS
    room = profile.window - size("rank") - answer
    shown = _IDEA * min(ideas, own + explanations.MOST_OTHERS)
    yield size("clarify") + min(shown, max(room, 0)), own * explanation
    top, entry = places(ideas), _IDEA + explanation
    fitting = max(2 * top, min(room // entry, ballots.MOST_READ))
    while ideas > fitting:
        heats = ceil(ideas / fitting)
        yield from [(size("rank") + entry * ideas // heats, answer // 2)] * heats
        ideas = min(heats * top, ideas - 1)
    yield size("rank") + entry * ideas, answer // 2
