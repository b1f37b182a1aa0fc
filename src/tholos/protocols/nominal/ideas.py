"""Round 1: each member writes down ideas, and sees nobody else's."""

import re
from collections.abc import Iterable

from pydantic import BaseModel

from tholos.evidence.passages import Passage
from tholos.models.prompt import TOKENS_PER_WORD, Profile, Prompt, estimate_tokens
from tholos.models.replies import BadReply, Text, parse, require_words, schema_of
from tholos.panels import materials
from tholos.panels.anonymous import anonymous
from tholos.panels.passages import cite, quotable, search_for
from tholos.panels.small.phrases import phrases_for
from tholos.panels.templates import answer_words
from tholos.protocols.nominal.seats import Member, awaited
from tholos.runs.entries import Point
from tholos.runs.events import Drafted, Event
from tholos.runs.run import Round, Run
from tholos.runs.steps import Ask, Step
from tholos.study.schema import Study
from tholos.text.plain import capitalise, clip, fingerprint, one_line

_MOST_EACH = 5
_MOST_GUIDED = 3
_ENOUGH = 60
"""Ideas in all. The members of a large panel are each asked for fewer."""
_LONGEST = 400
_MARGIN_TOKENS = 140
_RUNNING_ON = re.compile(r"^(?:also,? |[\w ]+ the following: |\(?\d\) )+", re.IGNORECASE)
"""A guided model strings its ideas together, and the list shows each alone."""
_LABEL = re.compile(r"\s*\[E\d+\]")


class _Idea(BaseModel):
    idea: Text
    reason: Text = ""


class _Ideas(BaseModel):
    ideas: list[_Idea]


def ideas_each(study: Study, profile: Profile) -> int:
    return max(1, min(_MOST_GUIDED if profile.guided else _MOST_EACH, _ENOUGH // study.size))


def ask(run: Run, round: Round) -> list[Step]:
    return [_ask(member) for member in awaited(run, round)]


def written(run: Run) -> list[Point]:
    """Every idea that counts, with its answer's id, in an order that hides who wrote which."""
    first = run.rounds[0]
    counted = {answer.id for answer in first.counted or []}
    drafts = (d for key, d in run.drafts.items() if (key.round, key.purpose) == (1, "answer"))
    ideas = [Point.model_validate(idea) for draft in drafts for idea in draft]
    ideas = sorted((i for i in ideas if i.answers[0] in counted), key=lambda i: i.answers)
    run.random("ideas").shuffle(ideas)
    return ideas


def _ask(member: Member) -> Ask:
    run, seat = member.run, member.seat

    def read(text: str) -> list[Event]:
        ideas, said = _read_outline(member, text) if member.profile.guided else _read(member, text)
        heard = " ".join(message.text for message in _prompt(member, []).messages)
        said, citations = cite(said, _passages(member), heard)
        listed = (clip(anonymous(seat, _LABEL.sub("", idea)) or idea, _LONGEST) for idea in ideas)
        draft = [Point(text=idea, answers=[member.answer_id]).model_dump() for idea in listed]
        return [
            Drafted(key=member.key, draft=draft),
            member.answered(text=said, citations=citations),
        ]

    return Ask(
        member.key,
        member.model,
        lambda: _prompt(member, _passages(member)),
        read,
        member.failed,
        search=search_for(run, member.place, _queries(member), materials.PASSAGES),
    )


def _read(member: Member, text: str) -> tuple[list[str], str]:
    """The ideas, and the answer as it is shown."""
    reasons = {_plain(each.idea): one_line(each.reason) for each in parse(text, _Ideas).ideas}
    ideas = _distinct(reasons)[: ideas_each(member.run.study, member.profile)]
    return ideas, "\n".join(f"- **{idea}** {reasons[idea]}".rstrip() for idea in ideas)


def _read_outline(member: Member, text: str) -> tuple[list[str], str]:
    _, *suggestions = text.split(f"{phrases_for(member.run.study).suggest} ")
    if suggestions:  # a quote may follow the last
        suggestions[-1] = suggestions[-1].partition(". “")[0].removesuffix(".") + "."
    return _distinct(capitalise(_RUNNING_ON.sub("", _plain(s))) for s in suggestions), text


def _plain(idea: str) -> str:
    return one_line(idea.replace("**", ""))


def _distinct(ideas: Iterable[str]) -> list[str]:
    found: dict[str, str] = {}
    for idea in ideas:
        if words := fingerprint(_LABEL.sub("", idea)):
            found.setdefault(words, require_words(idea))
    if not found:
        raise BadReply("the reply held no idea")
    return list(found.values())


def _queries(member: Member) -> list[str]:
    question, seat = clip(member.run.study.question, _LONGEST), member.seat
    return [f"{question} {' '.join(seat.beliefs) or seat.background}", question]


def _passages(member: Member) -> list[Passage]:
    run, profile = member.run, member.profile
    if not run.retrieved.get(member.key):
        return []
    bare = _prompt(member, [])
    room = profile.window - bare.tokens - bare.reply_tokens - _MARGIN_TOKENS
    about = " ".join(_queries(member))
    return materials.passages_for(run, member.key, profile, min(room, profile.window // 4), about)


def _prompt(member: Member, passages: list[Passage]) -> Prompt:
    study, profile = member.run.study, member.profile
    wanted = ideas_each(study, profile)
    messages = member.messages("ideas", passages, count=wanted)
    # Twice the length asked for: models overshoot, and most languages cost more than English.
    tokens = int(2 * answer_words(study, profile) * TOKENS_PER_WORD) + 30 * wanted
    if not profile.guided:
        return Prompt(messages, tokens, schema_of(_Ideas), temperature=study.temperature)
    phrases, quotes = phrases_for(study), quotable(passages, " ".join(_queries(member)))
    outline = [[phrases.care], *[[phrases.suggest]] * wanted, *[quotes] * bool(quotes)]
    return member.outlined(messages, tokens + max(map(estimate_tokens, ["", *quotes])), outline)
