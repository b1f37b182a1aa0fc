"""Cast a panel with a small model, which needs to be shown one good reply.

Asked again in the same way it says the same again, so each retry asks for more, and more freely.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from tholos.models.prompt import Message, Prompt
from tholos.models.replies import parse, schema_of
from tholos.panels.casting import VIEWPOINT_TOKENS, Viewpoint
from tholos.panels.small.outlines import temperature
from tholos.panels.templates import render
from tholos.runs.entries import Key
from tholos.runs.run import Run
from tholos.text.plain import fingerprint
from tholos.text.spoken import gist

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
_EXAMPLE_TOPIC = "Should schools require uniforms?"
EXAMPLE_VIEWPOINTS = [
    Viewpoint(
        stance="I think pupils should wear uniforms, because they hide who is poor.",
        title="Head teacher",
        background="Runs a large city school.",
        emoji="🏫",
    ),
    Viewpoint(
        stance="I think pupils should choose their own clothes, because it teaches responsibility.",
        title="Child psychologist",
        background="Studies how teenagers grow up.",
        emoji="🧠",
    ),
    Viewpoint(
        stance="I think we should set a simple dress code instead, because it is cheap and still "
        "tidy.",
        title="School governor",
        background="Settles disputes between staff and parents.",
        emoji="⚖️",
    ),
]


class _Pair(BaseModel):
    in_favour: Viewpoint
    against: Viewpoint


class _Sides(BaseModel):
    """A small model disagrees with itself only when it is asked for pairs."""

    pairs: list[_Pair]
    third_way: Viewpoint


def retries(run: Run, key: Key) -> int:
    return min(run.attempts[key], 2)


def personas_prompt(run: Run, key: Key, usual: Prompt, **variables: Any) -> Prompt:
    """Adapt a prompt for disputes or personas. A study's own template gets no example."""
    name, messages = key.purpose, usual.messages
    if name not in run.study.prompts:
        system = Message(
            "system", "You prepare a role-played expert panel. Be practical and civil."
        )
        example = _example(run, name, _EXAMPLE_QUESTION, {name: _EXAMPLES[name]}, **variables)
        messages = [system, *example, *messages]
    heat = temperature(run.study, 0.7 + 0.25 * retries(run, key))
    return replace(usual, messages=messages, temperature=heat)


def viewpoints_prompt(run: Run, key: Key, request: Message, wanted: int) -> Prompt:
    system = Message("system", "You prepare a role-played debate. Be practical and civil.")
    in_favour, against, third_way = EXAMPLE_VIEWPOINTS
    reply = _Sides(pairs=[_Pair(in_favour=in_favour, against=against)], third_way=third_way)
    pairs = max(wanted // 2, min(retries(run, key), 1))
    return Prompt(
        [system, *_example(run, "viewpoints", _EXAMPLE_TOPIC, reply.model_dump()), request],
        VIEWPOINT_TOKENS * (2 * pairs + 1),
        schema_of(_Sides, lengths={"pairs": pairs}),
        temperature=temperature(run.study, 0.7 + 0.2 * retries(run, key)),
    )


def read_viewpoints(text: str) -> list[Viewpoint]:
    sides = parse(text, _Sides)
    return [each for pair in sides.pairs for _, each in pair] + [sides.third_way]


def repeats_opinion(opinions: set[str], taken: set[str]) -> bool:
    """Whether an opinion or the example comes back with a word changed, as "hire" for "have"."""
    examples = {fingerprint(text) for each in _EXAMPLES["disputes"] for text in each.values()}
    pairs = ((set(new.split()), set(old.split())) for new in opinions for old in taken | examples)
    return any(len(new & old) >= 0.8 * len(new | old) for new, old in pairs)


def repeats_stance(stance: str, held: Sequence[str]) -> bool:
    return any(gist(stance) <= gist(belief) for belief in held)


def _example(run: Run, name: str, question: str, reply: object, **variables: Any) -> list[Message]:
    study = run.study.model_copy(update={"question": question, "context": "", "language": None})
    request = render(study, run.facilitator_profile, name, count=3, taken=[], **variables)
    return [Message("user", request), Message("assistant", json.dumps(reply, ensure_ascii=False))]
