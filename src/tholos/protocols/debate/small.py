"""Guide a small model through its turn.

Shown a transcript, it copies it. So it reads one claim, its sentences are begun for it, and each
turn is given an angle that its last turns did not have. Left to choose, it concedes everything, so
it takes up a claim that it would doubt, by its own odds, and concedes only if there is none.
"""

import re
from collections.abc import Callable
from dataclasses import replace

from tholos.evidence.passages import Passage
from tholos.models.names import ModelRef
from tholos.models.prompt import Message, Prompt, estimate_tokens
from tholos.panels.passages import evidence_block, excerpts, quotable
from tholos.panels.small import stance
from tholos.panels.small.phrases import ENGLISH, phrases_for
from tholos.panels.templates import render, role_of
from tholos.panels.window import fit
from tholos.protocols.debate.claims import Move, Reply
from tholos.protocols.debate.cues import Cue
from tholos.runs.entries import Claim, Key
from tholos.runs.events import Drafted, Event
from tholos.runs.steps import Ask
from tholos.text.plain import clip, words
from tholos.text.stems import language_of, terms

_TEMPERATURE = 0.7
_REPLY_TOKENS = 220
_MOVES: list[Move] = ["rebut", "rebut", "rebut", "ask"]
_QUOTES = 3
_ANGLES = {
    "the cost": "cost money budget pay fees price",
    "fairness": "fair unfair poorer equal",
    "safety": "safety accidents injury collisions danger",
    "the long run": "future years permanent lasting",
    "jobs": "jobs staff workers hired business sales",
    "daily life": "daily residents households home time",
    "young people": "children young students schools",
    "those who would lose out": "lost fell less disabled older",
    "health": "health illness clinic sleep",
    "the risks": "risk failure worse rose longer",
    "public opinion": "opinion support survey vote",
    "people on low incomes": "poorer income families afford rents",
    "what works elsewhere": "other countries towns elsewhere example",
    "the environment": "environment pollution emissions climate",
    "making it work": "enforce rules install run service",
}
"""Each with words by which to find evidence for it."""
_SENTENCE = re.compile(r"[^.!?。]+(?:\.\d[^.!?。]*)*[.!?。]")


def weigh_next(cue: Cue, model: ModelRef, on_failure: Callable[[str], list[Event]]) -> Ask | None:
    """Put the claims on offer to the persona, one by one, until it disagrees with one."""
    claim = _first_doubted(cue)
    if claim is None or (key := _stance_key(cue, claim)) in cue.run.drafts:
        return None
    question = stance.question(cue.run.study, cue.profile, cue.seat, claim.text)
    return Ask(
        key,
        model,
        lambda: stance.probe(cue.seat, question),
        lambda text: [Drafted(key=key, draft=stance.agreement(text))],
        on_failure,
        [claim.answer],
    )


def narrowed(cue: Cue) -> Cue:
    """With the one claim that the turn takes up."""
    doubted = _first_doubted(cue)
    return replace(cue, offered=[doubted] if doubted else cue.offered[:1])


def prompt(cue: Cue) -> Prompt:
    run, study, outline = cue.run, cue.run.study, _outline(cue)
    request = render(
        study,
        cue.profile,
        "turn",
        round=cue.number,
        transcript="",
        claims=[f"The {run.seats[c.panelist].title.lower()} says: {c.text}" for c in cue.offered],
        repeating=cue.repeating,
        notes=fit([note.text for note in cue.notes], cue.profile.window // 4),
        **role_of(cue.seat),
    )
    request += f" Then make a new point about {_angle(cue)}." * bool(cue.offered)
    request = "\n\n".join(filter(None, [evidence_block(passages(cue)), request]))
    messages = [Message("system", render(study, cue.profile, "debater")), Message("user", request)]
    tokens = _REPLY_TOKENS + sum(max(map(estimate_tokens, openings)) for openings in outline)
    temperature = _TEMPERATURE if study.temperature is None else study.temperature
    return Prompt(messages, tokens, outline=outline, temperature=temperature)


def read(cue: Cue, text: str) -> Reply:
    """With the turn's own claim in bold, where the others will look for it."""
    start = max(text.find(_lead(cue)), 0) if cue.offered else 0
    if claim := _SENTENCE.match(text, start):
        text = f"{text[:start]}**{claim[0]}**{text[claim.end() :]}"
    return Reply(text, cue.offered[0], _move(cue)) if cue.offered else Reply(text, None, None)


def _outline(cue: Cue) -> list[list[str]]:
    phrases = phrases_for(cue.run.study)
    support = quotable(passages(cue), "") or [phrases.example]
    if cue.offered:
        other = cue.run.seats[cue.offered[0].panelist].title
        return [[f"{other}, {getattr(phrases, _move(cue))}"], [_lead(cue)], support]
    if cue.notes or not cue.seat.beliefs:
        return [[phrases.think], support, [phrases.matters]]
    viewpoint = clip(cue.seat.beliefs[0], 300).rstrip(".!?。…") + "."
    return [[viewpoint], support, [phrases.matters]]


def _lead(cue: Cue) -> str:
    phrases = phrases_for(cue.run.study)
    return f"As for {_angle(cue)}, I think" if phrases == ENGLISH else phrases.also


def _angle(cue: Cue) -> str:
    angles = list(_ANGLES)
    cue.run.random("angles").shuffle(angles)
    return angles[(cue.number * len(cue.run.panel) + int(cue.seat.id[1:])) % len(angles)]


def _stance_key(cue: Cue, claim: Claim) -> Key:
    return Key(cue.number, "stance", cue.seat.id, part=claim.answer)


def _first_doubted(cue: Cue) -> Claim | None:
    """A claim that is not yet weighed counts too."""
    agreement = ((claim, cue.run.drafts.get(_stance_key(cue, claim), 0)) for claim in cue.offered)
    return next((claim for claim, share in agreement if share < 0.5), None)


def _move(cue: Cue) -> Move:
    drawn = cue.run.random("move", cue.number, cue.seat.id).choice(_MOVES)
    return drawn if _first_doubted(cue) else "concede"


def queries(cue: Cue) -> list[str]:
    """What this turn is about, apart from the topic, which every passage shares."""
    language = language_of(question := cue.run.study.question)
    topic = set(terms(question, language))
    about = [note.text for note in cue.notes] or [_ANGLES[_angle(cue)]] * bool(cue.offered)
    own = [word for word in words(" ".join(cue.seat.beliefs)) if set(terms(word, language)) - topic]
    return [*about, " ".join([*own, cue.seat.background]), question]


def passages(cue: Cue) -> list[Passage]:
    """Single sentences that nobody has quoted yet."""
    about = queries(cue)[0]
    quoted = " ".join(turn.text for turn in cue.earlier)
    found = excerpts(cue.run.retrieved.get(cue.key, []), about, 12, cue.profile.window)
    return [passage for passage in found if passage.text[:-1] not in quoted][:_QUOTES]
