"""Cast a panel: a model writes disputes and roles, and code deals the stakes.

No two personas share a belief, and nobody holds both sides of a dispute. Whatever is usable in
a reply is kept and only the rest is asked for again, which also casts a large panel in parts.
"""

import json
import re
from collections.abc import Sequence
from itertools import count, cycle
from typing import Any

from pydantic import BaseModel

from tholos.errors import TholosError
from tholos.models.prompt import Message, Prompt
from tholos.models.replies import BadReply, Text, parse, schema_of
from tholos.panels import seats
from tholos.panels.templates import render
from tholos.runs.entries import Dispute, Key
from tholos.runs.events import Drafted, Event
from tholos.runs.run import Run
from tholos.runs.steps import Ask, Step
from tholos.study.schema import Panelist
from tholos.text.names import looks_like_a_name
from tholos.text.plain import capitalise, clip, fingerprint, one_line

BELIEFS_EACH = 3
TOKENS_EACH = 110
_MOST_TAKEN_SHOWN = 60
_PICTOGRAPH = "[\u2600-\u27bf\u2b50\U0001f300-\U0001faff]"
_EMOJI = re.compile(f"{_PICTOGRAPH}(?:[\ufe0f\U0001f3fb-\U0001f3ff]|\u200d{_PICTOGRAPH})*")


class _Dispute(BaseModel):
    topic: Text
    one: Text
    other: Text


class _Disputes(BaseModel):
    disputes: list[_Dispute]


class _Persona(BaseModel):
    title: Text
    background: Text
    emoji: Text


class _Personas(BaseModel):
    personas: list[_Persona]


# A small model needs to be shown one good reply.
_EXAMPLE_QUESTION = "How should our school run its canteen?"
_EXAMPLES: dict[str, list[dict[str, str]]] = {
    "disputes": [
        {
            "topic": "Price",
            "one": "I think lunch should be free for every pupil.",
            "other": "I think families should pay the full cost of lunch.",
        },
        {
            "topic": "Menu",
            "one": "I think we should ban sweets and fried food.",
            "other": "I think we should allow sweets and fried food.",
        },
        {
            "topic": "Staff",
            "one": "I think our own cooks should make the meals.",
            "other": "I think an outside company should make the meals.",
        },
    ],
    "personas": [
        {"title": "Dietitian", "background": "Plans children's meals.", "emoji": "🥗"},
        {"title": "Accountant", "background": "Keeps the school's budget.", "emoji": "💰"},
        {"title": "Single parent", "background": "Feeds three on one wage.", "emoji": "🧺"},
    ],
}


def cast(run: Run) -> list[Step]:
    if not isinstance(run.study.panel, int):
        return seats.seat(run, run.study.panel)
    size = run.study.panel
    drafts, key = _so_far(run, "disputes")
    disputes = [Dispute.model_validate(draft) for draft in drafts]
    if len(disputes) < disputes_needed(size):
        return [_ask_for_disputes(run, key, disputes)]
    stakes = deal(disputes, size)
    drafts, key = _so_far(run, "personas")
    personas = {draft["seat"]: _Persona.model_validate(draft) for draft in drafts}
    if len(personas) < size:
        return [_ask_for_personas(run, key, personas, stakes)]
    panel = [
        Panelist.model_construct(**personas[place].model_dump(), beliefs=stakes[place])
        for place in range(size)
    ]
    return seats.seat(run, panel, disputes)


def disputes_needed(size: int) -> int:
    return BELIEFS_EACH * ((size + 1) // 2)


def per_call(window: int) -> int:
    """How many disputes or personas to ask for at once."""
    return max(2, min(12, window // 3 // TOKENS_EACH))


def first_emoji(text: str) -> str:
    return found[0] if (found := _EMOJI.search(text)) and len(found[0]) <= 16 else ""


def deal(disputes: Sequence[Dispute], size: int) -> list[list[str]]:
    """Each seat's beliefs. Even seats get first opinions and odd seats their opposites.

    On a yes-or-no question the disputes overlap, and models list the side in favour first, so a
    free deal would have one persona argue both ways.
    """
    stakes: list[list[str]] = [[] for _ in range(size)]
    firsts = stakes[0::2]
    seconds = stakes[1::2]
    for place, dispute in enumerate(disputes[: disputes_needed(size)]):
        firsts[place % len(firsts)].append(dispute.opinions[0])
        if place // BELIEFS_EACH < len(seconds):
            seconds[place // BELIEFS_EACH].append(dispute.opinions[1])
    return stakes


def _so_far(run: Run, purpose: str) -> tuple[list[Any], Key]:
    """What earlier parts brought, and the key of the next part."""
    drafts: list[Any] = []
    parts = count(1)
    while (key := Key(0, purpose, part=str(next(parts)))) in run.drafts:
        drafts += run.drafts[key]
    if key in run.failures:
        raise TholosError(
            f"The panel could not be cast: {run.failures[key].rstrip('.')}. "
            "A stronger --model, or a study file that gives the panel, avoids bad casts."
        )
    return drafts, key


def _ask_for_disputes(run: Run, key: Key, known: list[Dispute]) -> Ask:
    model = run.study.facilitator_model
    wanted = min(disputes_needed(run.study.size) - len(known), per_call(run.profile(model).window))

    def read(text: str) -> list[Event]:
        guided = run.profile(model).guided
        taken = {fingerprint(opinion) for dispute in known for opinion in dispute.opinions}
        if guided:
            taken |= {fingerprint(text) for each in _EXAMPLES["disputes"] for text in each.values()}
        fresh = []
        for reply in parse(text, _Disputes).disputes:
            opinions = (clip(reply.one, 1000), clip(reply.other, 1000))
            prints = set(map(fingerprint, opinions)) - {""}
            repeats = prints & taken or (guided and _nearly_repeats(prints, taken))
            if len(prints) == 2 and not repeats:
                taken |= prints
                fresh.append(Dispute(topic=one_line(reply.topic), opinions=opinions).model_dump())
        if not fresh:
            raise BadReply("the reply held no new pair of opposed opinions")
        return [Drafted(key=key, draft=fresh[:wanted])]

    topics = [dispute.topic for dispute in known]
    return Ask(key, model, lambda: _prompt(run, key, _Disputes, wanted, topics), read)


def _nearly_repeats(opinions: set[str], taken: set[str]) -> bool:
    """A small model repeats itself with one word changed: "hire a gardener", "have a gardener"."""
    pairs = ((set(new.split()), set(old.split())) for new in opinions for old in taken)
    return any(len(new & old) >= 0.8 * len(new | old) for new, old in pairs)


def _ask_for_personas(
    run: Run, key: Key, known: dict[int, _Persona], stakes: list[list[str]]
) -> Ask:
    model = run.study.facilitator_model
    empty = [seat for seat in range(len(stakes)) if seat not in known]
    empty = empty[: per_call(run.profile(model).window)]
    titles = [persona.title for persona in known.values()]

    def read(text: str) -> list[Event]:
        taken = {"", *map(fingerprint, titles)}
        fresh: list[dict[str, Any]] = []
        for seat, reply in zip(cycle(empty), parse(text, _Personas).personas):
            if any(persona["seat"] == seat for persona in fresh):
                continue
            title, background = capitalise(clip(reply.title, 200)), clip(reply.background, 2000)
            if fingerprint(title) in taken or looks_like_a_name(title) or not background:
                continue
            taken.add(fingerprint(title))
            emoji = first_emoji(reply.emoji)
            if emoji in [*(p.emoji for p in known.values()), *(p["emoji"] for p in fresh)]:
                emoji = ""
            fresh.append({"seat": seat, "title": title, "background": background, "emoji": emoji})
        if not fresh:
            raise BadReply("the reply held no new role (a title, not a name, and a background)")
        return [Drafted(key=key, draft=fresh)]

    def prompt() -> Prompt:
        held = [stakes[seat] for seat in empty]
        return _prompt(run, key, _Personas, len(empty), titles, stakes=held)

    return Ask(key, model, prompt, read)


def _prompt(
    run: Run, key: Key, shape: type[BaseModel], wanted: int, taken: list[str], **more: Any
) -> Prompt:
    study, name, temperature = run.study, key.purpose, run.study.temperature
    profile = run.profile(study.facilitator_model)
    if profile.guided:
        # Asked again in the same way, a small model says the same again.
        again = min(run.attempts[key], 2)
        wanted += again
        temperature = 0.7 + 0.25 * again if temperature is None else temperature
    taken = [clip(text, 40) for text in taken[-min(_MOST_TAKEN_SHOWN, profile.window // 100) :]]
    messages = [Message("user", render(study, profile, name, count=wanted, taken=taken, **more))]
    if profile.guided and name not in study.prompts:
        example = study.model_copy(
            update={"question": _EXAMPLE_QUESTION, "context": "", "language": None}
        )
        messages[:0] = [
            Message("system", "You prepare a role-played expert panel. Be practical and civil."),
            Message("user", render(example, profile, name, count=3, taken=[], **more)),
            Message("assistant", json.dumps({name: _EXAMPLES[name]}, ensure_ascii=False)),
        ]
    schema = schema_of(shape, lengths={name: wanted})
    return Prompt(messages, TOKENS_EACH * wanted + 50, schema, temperature=temperature)
