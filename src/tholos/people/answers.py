"""What a person does through their link: consent, save and submit. Each is durable on return.

A save is a draft row, and only a submit logs answers. A page says which revision of each item it
was showing, and never overwrites a newer one. So two tabs merge where they touch different items,
and conflict where they touch the same one.
"""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import Connection

from tholos.errors import InputError
from tholos.panels import own_answers
from tholos.panels.response import has_finished, is_invited, open_round
from tholos.panels.typed_values import MOST_CHARACTERS
from tholos.people import fieldwork
from tholos.runs.people import Consented, Submitted
from tholos.runs.run import Round, Run
from tholos.store import drafts
from tholos.store.database import Database
from tholos.store.drafts import Draft, Place, Typed
from tholos.store.mirror import Mirror


class Entry(NamedTuple):
    typed: Typed
    seen: str
    """The revision that the page began from."""


class Sent(NamedTuple):
    panelist: str
    round: int
    page: str
    entries: dict[str, Entry]
    """What was typed, by item. An item that is left out stays as it is."""


@dataclass
class Outcome:
    closed: bool = False
    """Whether nothing was saved, because the round takes no answers from this person."""
    revisions: dict[str, str] = field(default_factory=dict)
    """The revisions of the items that are stored as they were sent."""
    conflicts: dict[str, Typed] = field(default_factory=dict)
    """What another page had saved, and is still stored."""
    problems: dict[str, str] = field(default_factory=dict)


def revision(typed: Typed) -> str:
    return hashlib.sha256(json.dumps(typed, sort_keys=True).encode()).hexdigest()[:16]


def consent(mirror: Mirror, panelist: str, background: Mapping[str, Typed]) -> dict[str, str]:
    """Log a person's consent, or else return what is wrong with each background answer."""
    with mirror.writing() as (run, connection):
        if panelist in run.fieldwork.background:
            return {}
        if panelist in run.fieldwork.withdrawn or not open_round(run):
            raise InputError("This study takes no answers just now. Open your link again later.")
        items = run.study.background_questions()
        if found := own_answers.problems(items, background) | _too_long(background):
            return found
        unnamed = own_answers.unnaming(run, connection)
        given = [
            own_answers.answer_of(f"{panelist}/{i.id}", panelist, i, background[i.id], unnamed)
            for i in items
            if i.id in background
        ]
        answered = [answer for answer in given if answer]
        mirror.log(connection, [Consented(panelist=panelist, background=answered)])
    return {}


def answerable_round(run: Run, panelist: str) -> Round | None:
    """Return the round that this person can answer now, if there is one."""
    round = open_round(run)
    if round and panelist in run.fieldwork.background and is_invited(run, round.number, panelist):
        return round
    return None


def saved(database: Database, run: Run, round: Round, panelist: str) -> dict[str, Typed]:
    """Return the person's form fields for each item: the draft, or else the submitted answer."""
    with database.reading() as connection:
        return _saved(run, connection, round, panelist)


def _saved(run: Run, connection: Connection, round: Round, panelist: str) -> dict[str, Typed]:
    items = own_answers.asked(run, round)
    stored = drafts.read(connection, Place(run.id, panelist, round.number), [i.id for i in items])
    return {
        item.id: stored[item.id].typed
        if item.id in stored
        else own_answers.submitted_fields(round, panelist, item)
        for item in items
    }


def save_all(mirror: Mirror, forms: Sequence[Sent]) -> list[Outcome]:
    """Save drafts, and log nothing. They share one transaction, and so one wait for the disk."""
    with mirror.writing() as (run, connection):
        return [_save(run, connection, sent) for sent in forms]


def _save(run: Run, connection: Connection, sent: Sent) -> Outcome:
    round = answerable_round(run, sent.panelist)
    if round is None or round.number != sent.round:
        return Outcome(closed=True)
    items = [item for item in own_answers.asked(run, round) if item.id in sent.entries]
    place = Place(run.id, sent.panelist, round.number)
    stored, new = drafts.read(connection, place, list(sent.entries)), {}
    outcome = Outcome(problems=_too_long({id: each.typed for id, each in sent.entries.items()}))
    for item in (item for item in items if item.id not in outcome.problems):
        typed, seen = sent.entries[item.id]
        current = stored.get(item.id) or Draft(
            own_answers.submitted_fields(round, sent.panelist, item)
        )
        if typed == current.typed:
            outcome.revisions[item.id] = revision(typed)
        elif seen == revision(current.typed) or (sent.page and sent.page == current.page):
            new[item.id], outcome.revisions[item.id] = Draft(typed, sent.page), revision(typed)
        elif seen != revision(typed):  # Otherwise this page left the item alone.
            outcome.conflicts[item.id] = current.typed
    drafts.write(connection, place, new, replaced=[id for id in new if id in stored])
    return outcome


def submit(mirror: Mirror, sent: Sent) -> Outcome:
    """Save, and unless there is a conflict or a problem, log the answers as finished."""
    with mirror.writing() as (run, connection):
        outcome = _save(run, connection, sent)
        if outcome.closed:
            return Outcome(closed=not _counted(run, connection, sent))
        round = run.rounds[-1]
        typed = _saved(run, connection, round, sent.panelist)
        outcome.problems |= own_answers.problems(own_answers.asked(run, round), typed)
        if outcome.problems or outcome.conflicts:
            return outcome
        submitted = _submitted(run, connection, round, sent.panelist, typed)
        unchanged = own_answers.is_logged(run, round, sent.panelist, submitted.answers)
        if not (unchanged and has_finished(run, round.number, sent.panelist)):
            closing = fieldwork.close_if_all_in(run, connection, submitted)
            mirror.log(connection, [submitted, *closing])
    return outcome


def _submitted(
    run: Run, connection: Connection, round: Round, panelist: str, typed: Mapping[str, Typed]
) -> Submitted:
    id, unnamed = run.answer_ids(round.number)[panelist], own_answers.unnaming(run, connection)
    answers = own_answers.answers_of(run, round, panelist, id, typed, unnamed)
    return Submitted(round=round.number, panelist=panelist, answers=answers)


def _counted(run: Run, connection: Connection, sent: Sent) -> bool:
    """Return whether a closed round holds all that was sent, as after a double click."""
    if sent.round not in run.fieldwork.collected:
        return False
    round = run.rounds[sent.round - 1]
    typed = {id: typed for id, (typed, seen) in sent.entries.items() if seen != revision(typed)}
    items = own_answers.asked(run, round)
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
