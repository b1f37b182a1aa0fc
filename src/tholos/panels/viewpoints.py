"""Cast a debate: personas that cover a topic's main viewpoints, and one more on request.

Whatever is usable in a reply is kept, and only the rest is asked for again.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from pydantic import BaseModel

from tholos.errors import TholosError
from tholos.models.prompt import Message, Prompt
from tholos.models.replies import BadReply, Text, parse, schema_of
from tholos.panels import seats
from tholos.panels.personas import first_emoji, per_call
from tholos.panels.templates import render
from tholos.panels.window import fit
from tholos.runs.entries import Key
from tholos.runs.events import Drafted, Event, Seated, Warned
from tholos.runs.run import Run
from tholos.runs.steps import PAUSE, Ask, Decide, Step
from tholos.study.schema import Panelist
from tholos.text.names import looks_like_a_name
from tholos.text.plain import capitalise, clip, fingerprint, sentences
from tholos.text.spoken import gist

TOKENS_EACH = 130
_STATES_A_STANCE = re.compile(
    r"\b(?:believ(?:es|ing)|argu(?:es|ing) (?:that|for|against)|oppos(?:es|ing)|thinks|"
    r"(?:is|are) (?:against|in favou?r)|advocat(?:es|ing) (?:for|against))\b",
    re.IGNORECASE,
)


class _Persona(BaseModel):
    stance: Text
    title: Text
    background: Text
    emoji: Text


class _Personas(BaseModel):
    personas: list[_Persona]


class _Pair(BaseModel):
    in_favour: _Persona
    against: _Persona


class _Sides(BaseModel):
    """A small model disagrees with itself only when it is asked for pairs."""

    pairs: list[_Pair]
    third_way: _Persona


_EXAMPLE_TOPIC = "Should schools require uniforms?"
_EXAMPLES = [
    dict(zip(_Persona.model_fields, line.split("|"), strict=True))
    for line in (
        "I think pupils should wear uniforms, because they hide who is poor.|Head teacher|"
        "Runs a large city school.|🏫",
        "I think pupils should choose their own clothes, because it teaches responsibility.|"
        "Child psychologist|Studies how teenagers grow up.|🧠",
        "I think we should set a simple dress code instead, because it is cheap and still tidy.|"
        "School governor|Settles disputes between staff and parents.|⚖️",
    )
]


def cast(run: Run) -> list[Step]:
    if not isinstance(run.study.panel, int):
        return seats.seat(run, run.study.panel)
    panel: list[Panelist] = []
    parts = count(1)
    while (key := Key(0, "viewpoints", part=str(next(parts)))) in run.drafts:
        panel += map(Panelist.model_validate, run.drafts[key])
    if len(panel) >= run.study.panel:
        return seats.seat(run, panel)
    if key in run.failures:
        raise TholosError(
            f"The panel could not be cast: {run.failures[key].rstrip('.')}. "
            "A stronger --model, or a study file that gives the panel, avoids bad casts."
        )
    return [_ask(run, key, panel, run.study.panel - len(panel))]


def one_more(run: Run) -> list[Step]:
    key = Key(0, "viewpoints", part=f"wish {run.wishes_settled + 1}")
    present = list(zip((seat.id for seat in run.panel), run.panelists(), strict=True))
    drafted = [Panelist.model_validate(draft) for draft in run.drafts.get(key, [])]
    # The user may have given someone that title in the meantime.
    taken = {fingerprint(seat.title) for seat in run.panel}
    events: list[Event]
    if fresh := [(None, each) for each in drafted if fingerprint(each.title) not in taken]:
        events = seats.reseat(run, [*present, *fresh], fulfils=1)
    elif key in run.failures:
        events = [
            Warned(text=f"No further persona could be cast: {run.failures[key].rstrip('.')}."),
            Seated(panel=run.panel, disputes=run.disputes, fulfils=1),
        ]
    else:
        return [_ask(run, key, run.panelists(), 1)]
    if len(run.seats_wanted) == 1 and run.seats_wanted[0].then_pause:
        events.append(PAUSE.event)
    return [*map(Decide, events)]


def _ask(run: Run, key: Key, present: Sequence[Panelist], missing: int) -> Ask:
    model = run.study.facilitator_model
    profile = run.profile(model)
    wanted = min(missing, per_call(profile.window))

    def read(text: str) -> list[Event]:
        if profile.guided:
            sides = parse(text, _Sides)
            written = [each for pair in sides.pairs for _, each in pair] + [sides.third_way]
        else:
            written = parse(text, _Personas).personas
        panel = list(present)
        for persona in written:
            if (panelist := _usable(persona, panel, strict=profile.guided)) is not None:
                panel.append(panelist)
        if not (fresh := panel[len(present) :][:wanted]):
            raise BadReply("the reply held no new persona (a title, a background and a viewpoint)")
        return [Drafted(key=key, draft=[each.model_dump(exclude_defaults=True) for each in fresh])]

    return Ask(key, model, lambda: _prompt(run, key, present, wanted), read)


def _usable(persona: _Persona, panel: Sequence[Panelist], *, strict: bool) -> Panelist | None:
    title, stance = capitalise(clip(persona.title, 200)), clip(persona.stance, 1000)
    background = [
        each for each in sentences(persona.background) if not _STATES_A_STANCE.search(each)
    ]
    held = [belief for each in panel for belief in each.beliefs]
    held += [example["stance"] for example in _EXAMPLES]
    repeated = fingerprint(stance) in ("", *map(fingerprint, held))
    # A small model repeats a viewpoint with one word changed.
    repeated |= strict and any(gist(stance) <= gist(belief) for belief in held)
    titles = ("", *(fingerprint(each.title) for each in panel))
    if repeated or fingerprint(title) in titles or looks_like_a_name(title):
        return None
    emoji = first_emoji(persona.emoji)
    return Panelist(
        title=title,
        background=clip(" ".join(background), 1000),
        beliefs=[stance],
        emoji="" if emoji in (each.emoji for each in panel) else emoji,
    )


def _prompt(run: Run, key: Key, present: Sequence[Panelist], wanted: int) -> Prompt:
    study = run.study
    profile = run.profile(study.facilitator_model)
    taken = fit(
        [f"{each.title}: {' '.join(each.beliefs)}" for each in present], profile.window // 4
    )
    request = Message("user", render(study, profile, "viewpoints", count=wanted, taken=taken))
    schema = schema_of(_Personas, lengths={"personas": wanted})
    prompt = Prompt([request], TOKENS_EACH * wanted + 50, schema, temperature=study.temperature)
    if not profile.guided:
        return prompt
    again = min(run.attempts[key], 2)  # asked in the same way, it says the same again
    pairs = max(wanted // 2, min(again, 1))
    example = study.model_copy(update={"question": _EXAMPLE_TOPIC, "context": "", "language": None})
    reply = {
        "pairs": [dict(zip(_Pair.model_fields, _EXAMPLES, strict=False))],
        "third_way": _EXAMPLES[2],
    }
    return replace(
        prompt,
        messages=[
            Message("system", "You prepare a role-played debate. Be practical and civil."),
            Message("user", render(example, profile, "viewpoints", count=3, taken=[])),
            Message("assistant", json.dumps(reply, ensure_ascii=False)),
            request,
        ],
        reply_tokens=TOKENS_EACH * (2 * pairs + 1),
        schema=schema_of(_Sides, lengths={"pairs": pairs}),
        temperature=0.7 + 0.2 * again if study.temperature is None else study.temperature,
    )
