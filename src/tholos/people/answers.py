"""What a person does through their link: consent, save and submit. Each is durable on return.

A page says which revision of each item it was showing. It never overwrites a newer one unseen,
so two tabs merge where they touch different items, and conflict where they touch the same.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import Connection

from tholos.errors import InputError
from tholos.panels import own_answers
from tholos.panels.response import has_finished, is_invited, open_round
from tholos.panels.typed_values import MOST_CHARACTERS
from tholos.people import fieldwork
from tholos.runs.events import Event
from tholos.runs.people import Consented, Submitted
from tholos.runs.run import Round, Run
from tholos.store import drafts
from tholos.store.drafts import Draft, Place, Typed
from tholos.store.mirror import Mirror
from tholos.study.items import Item


class Entry(NamedTuple):
    typed: Typed
    seen: str
    """The revision that the page began from."""


class Sent(NamedTuple):
    panelist: str
    round: int
    page: str
    entries: dict[str, Entry]
    """By item. Those left out stay as they are."""


@dataclass
class Outcome:
    closed: bool = False
    """Nothing was saved, as the round takes no answers from this person."""
    revisions: dict[str, str] = field(default_factory=dict)
    """Of the items that are now stored as they were sent."""
    conflicts: dict[str, Typed] = field(default_factory=dict)
    """What another page had saved, and is still stored."""
    problems: dict[str, str] = field(default_factory=dict)


def revision(typed: Typed) -> str:
    return hashlib.sha256(json.dumps(typed, sort_keys=True).encode()).hexdigest()[:16]


def consent(mirror: Mirror, panelist: str, background: Mapping[str, Typed]) -> dict[str, str]:
    """Or else return what is wrong with each background answer."""
    with mirror.writing() as (run, connection):
        if panelist in run.fieldwork.background:
            return {}
        if panelist in run.fieldwork.withdrawn or not open_round(run):
            raise InputError("This study takes no answers just now. Open your link again later.")
        items = run.study.background_questions()
        if found := own_answers.problems(items, background) | _too_long(background):
            return found
        unnamed = own_answers.unnaming(run, connection)
        given = (
            own_answers.answer_of(f"{panelist}/{i.id}", panelist, i, background[i.id], unnamed)
            for i in items
            if i.id in background
        )
        mirror.log(connection, [Consented(panelist=panelist, background=[*filter(None, given)])])
    return {}


def form_of(run: Run, panelist: str) -> Round | None:
    """The round that this person can answer now."""
    round = open_round(run)
    may = round and panelist in run.fieldwork.background and is_invited(run, round.number, panelist)
    return round if may else None


def saved(run: Run, connection: Connection, round: Round, panelist: str) -> dict[str, Typed]:
    items = own_answers.asked(run, round)
    stored = drafts.read(connection, Place(run.id, panelist, round.number), [i.id for i in items])
    return {
        item.id: stored[item.id].typed
        if item.id in stored
        else own_answers.logged(round, panelist, item)
        for item in items
    }


def save(run: Run, connection: Connection, sent: Sent) -> Outcome:
    """Within a mirror's `writing`. It logs nothing, so many saves can share one transaction."""
    round = form_of(run, sent.panelist)
    if round is None or round.number != sent.round:
        return Outcome(closed=True)
    items = [item for item in own_answers.asked(run, round) if item.id in sent.entries]
    place = Place(run.id, sent.panelist, round.number)
    stored, new = drafts.read(connection, place, list(sent.entries)), {}
    outcome = Outcome(problems=_too_long({id: each.typed for id, each in sent.entries.items()}))
    for item in (item for item in items if item.id not in outcome.problems):
        typed, seen = sent.entries[item.id]
        current = stored.get(item.id) or Draft(own_answers.logged(round, sent.panelist, item))
        if typed == current.typed:
            outcome.revisions[item.id] = revision(typed)
        elif seen == revision(current.typed) or (sent.page and sent.page == current.page):
            new[item.id], outcome.revisions[item.id] = Draft(typed, sent.page), revision(typed)
        elif seen != revision(typed):  # else this page left the item alone
            outcome.conflicts[item.id] = current.typed
    drafts.write(connection, place, new, replaced=[id for id in new if id in stored])
    return outcome


def submit(mirror: Mirror, sent: Sent) -> Outcome:
    """Save, and unless there is a conflict or a problem, log the answers as finished."""
    with mirror.writing() as (run, connection):
        outcome = save(run, connection, sent)
        if outcome.closed:
            return Outcome(closed=not _counted(run, connection, sent))
        round = run.rounds[-1]
        typed = saved(run, connection, round, sent.panelist)
        outcome.problems |= own_answers.problems(own_answers.asked(run, round), typed)
        if not (outcome.problems or outcome.conflicts):
            mirror.log(connection, _finishing(run, connection, round, sent.panelist, typed))
    return outcome


def _finishing(
    run: Run, connection: Connection, round: Round, panelist: str, typed: Mapping[str, Typed]
) -> list[Event]:
    submitted = _submitted(run, connection, round, panelist, typed)
    again = own_answers.is_logged(run, round, panelist, submitted.answers)
    if again and has_finished(run, round.number, panelist):
        return []
    return [submitted, *fieldwork.after_submitting(run, connection, submitted)]


def _submitted(
    run: Run, connection: Connection, round: Round, panelist: str, typed: Mapping[str, Typed]
) -> Submitted:
    id, unnamed = run.answer_ids(round.number)[panelist], own_answers.unnaming(run, connection)
    answers = own_answers.answers_of(run, round, panelist, id, typed, unnamed)
    return Submitted(round=round.number, panelist=panelist, answers=answers)


def _counted(run: Run, connection: Connection, sent: Sent) -> bool:
    """Whether a closed round holds all that was sent, as when the first of two clicks closed it."""
    if sent.round not in run.fieldwork.collected:
        return False
    round = run.rounds[sent.round - 1]
    typed = {id: typed for id, (typed, seen) in sent.entries.items() if seen != revision(typed)}
    items: list[Item] = own_answers.asked(run, round)
    answers = _submitted(run, connection, round, sent.panelist, typed).answers
    same = own_answers.is_logged(run, round, sent.panelist, answers)
    return bool(answers) and same and not own_answers.problems(items, typed)


def _too_long(typed: Mapping[str, Typed]) -> dict[str, str]:
    problem = f"This is not saved: keep it to {MOST_CHARACTERS:,} characters."
    return {
        id: problem
        for id, fields in typed.items()
        if any(len(text) > MOST_CHARACTERS for text in fields.values())
    }
