"""End the collection of a round: by hand, by its deadline, or when all are in.

A step for a person is not a call. When only people remain, the run is `waiting` and has no runner.
The transaction that logs `Collected` logs every remaining draft too, so a save either counts or is
refused. It also leaves the run `running`, so the caller must see that a runner advances it.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, Literal

from sqlalchemy import Connection, Row

from tholos.errors import InputError
from tholos.panels import own_answers
from tholos.panels.response import awaited, has_finished, invited, open_round, quorum
from tholos.runs.entries import Answer
from tholos.runs.events import Event
from tholos.runs.people import PROPOSAL, ClosingSet, Collected, Submitted, Withdrew
from tholos.runs.run import Round, Run
from tholos.runs.status import move
from tholos.store import drafts, people
from tholos.store.database import Database
from tholos.store.mirror import Mirror
from tholos.text.plain import count

Cause = Literal["owner", "deadline", "all_in"]


def close_round(mirror: Mirror, number: int) -> None:
    """Close a round by hand. The owner may go below the default quorum, but not below one that the
    study declares. Asking twice closes no second round."""
    with mirror.writing() as (run, connection):
        round = open_round(run)
        if round is None or round.number != number:
            return
        fewest = quorum(run, number) if run.study.quorum else 1
        if not (events := closing_events(run, connection, round, "owner", fewest=fewest)):
            who = count(fewest, "person" if run.people_decide(round) else "panelist")
            raise InputError(
                f"Round {number} needs answers from {who} "
                "before it can close. Wait for them, or send a reminder."
            )
        mirror.log(connection, events)


def set_closing(mirror: Mirror, closing: ClosingSet) -> None:
    with mirror.writing() as (run, connection):
        round = open_round(run)
        if round is None or round.number != closing.round:
            raise InputError(f"Round {closing.round} is not open. Reload the page.")
        if closing.deadline != run.fieldwork.closing_of(round.number).deadline:
            check_deadline(closing)
        all_in = closing.when_all_in and not awaited(run, round.number)
        then = closing_events(run, connection, round, "all_in") if all_in else []
        mirror.log(connection, [closing, *then])


def check_deadline(closing: ClosingSet) -> None:
    if has_passed(closing.deadline):
        raise InputError("That deadline has passed. Give a later one, or close the round by hand.")


def deadline_of(run: Run) -> datetime | None:
    """Return the deadline of the open round, if a round is open and has one."""
    round = open_round(run)
    return run.fieldwork.closing_of(round.number).deadline if round else None


def has_passed(deadline: datetime | None) -> bool:
    return deadline is not None and deadline <= datetime.now(UTC)


def close_if_overdue(mirror: Mirror) -> bool:
    """Return whether the round closed. It stays open until its quorum has submitted."""
    with mirror.writing() as (run, connection):
        if not has_passed(deadline_of(run)):
            return False
        events = closing_events(run, connection, run.rounds[-1], "deadline")
        mirror.log(connection, events)
    return bool(events)


def unfinished_runs(database: Database) -> Sequence[Row[Any]]:
    with database.reading() as connection:
        return people.unfinished_runs(connection)


def started(database: Database, run: Run, round: Round) -> set[str]:
    """Return the people who have saved anything in the round."""
    with database.reading() as connection:
        return drafts.started(connection, run.id, round.number)


def close_if_all_in(run: Run, connection: Connection, latest: Submitted | Withdrew) -> list[Event]:
    """Return the events that close the round after `latest`, which is not yet logged, or []."""
    round = open_round(run)
    if round is None or not run.fieldwork.closing_of(round.number).when_all_in:
        return []
    if set(awaited(run, round.number)) - {latest.panelist}:
        return []
    return closing_events(run, connection, round, "all_in", latest)


def closing_events(
    run: Run,
    connection: Connection,
    round: Round,
    by: Cause,
    latest: Submitted | Withdrew | None = None,
    *,
    fewest: int | None = None,
) -> list[Event]:
    """Return the events that close the round, or [] short of `fewest`, by default the quorum."""
    number, saved = round.number, drafts.of_round(connection, run.id, round.number)
    ids, unnamed = run.answer_ids(number), own_answers.unnaming(run, connection)
    leaving = latest.panelist if isinstance(latest, Withdrew) else None
    staying = [id for id in invited(run, number) if id != leaving]
    events: list[Event] = []
    heard = int(isinstance(latest, Submitted) and _counts(latest.answers))
    if run.study.count_models:
        heard += sum(_may_answer(run, round, place) for place in run.study.model_seats())
    for id in (id for id in staying if latest is None or id != latest.panelist):
        answers = own_answers.answers_of(run, round, id, ids[id], saved.get(id, {}), unnamed)
        finished = has_finished(run, number, id)
        # A deadline counts no drafts, or a latecomer's first click would close the round.
        if finished or by != "deadline":
            heard += _counts(answers)
        if not own_answers.is_logged(run, round, id, answers):
            events.append(Submitted(round=number, panelist=id, answers=answers, finished=finished))
    needed = run.study.quorum_among(len(staying))
    if heard < (fewest or needed):
        return []
    drafts.clear(connection, run.id, number)
    return [*events, Collected(round=number, by=by, quorum=needed), *move(run.status, "wake")]


def _counts(answers: list[Answer]) -> bool:
    return any(each.status != "missing" and each.item != PROPOSAL for each in answers)


def _may_answer(run: Run, round: Round, place: int) -> bool:
    answers = [round.answer(run.panel[place].id, item) for item in round.item_ids()]
    return any(answer is None or answer.status != "failed" for answer in answers)
