"""End the collection of a round: by hand, by its deadline, or when all are in.

Whatever people have saved by then is logged in the same transaction, so a save either counts or
is refused. Where the run is left `running`, someone must advance it.
"""

from datetime import UTC, datetime
from typing import Literal

from sqlalchemy import Connection

from tholos.api import own_answers
from tholos.errors import InputError
from tholos.record.events import Event, StatusChanged
from tholos.record.people import PROPOSAL, ClosingSet, Collected, Submitted
from tholos.record.run import Round, Run
from tholos.results.response import awaited, has_finished, invited, open_round
from tholos.store import drafts
from tholos.store.mirror import Mirror
from tholos.text.plain import count

Cause = Literal["owner", "deadline", "all_in"]


def close_round(mirror: Mirror, number: int) -> None:
    """Asking twice closes no second round."""
    with mirror.writing() as (run, connection):
        round = open_round(run)
        if round is None or round.number != number:
            return
        if not (events := collected(run, connection, round, "owner")):
            raise InputError(
                f"Round {number} needs answers from {count(run.study.answers_needed, 'panelist')} "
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
        then = collected(run, connection, round, "all_in") if all_in else []
        mirror.log(connection, [closing, *then])


def check_deadline(closing: ClosingSet) -> None:
    if closing.deadline and closing.deadline <= datetime.now(UTC):
        raise InputError("That deadline has passed. Give a later one, or close the round by hand.")


def is_overdue(run: Run, round: Round) -> bool:
    deadline = run.fieldwork.closing_of(round.number).deadline
    return bool(deadline and deadline <= datetime.now(UTC))


def close_if_overdue(mirror: Mirror) -> bool:
    """A round stays open until its quorum has submitted."""
    with mirror.writing() as (run, connection):
        round = open_round(run)
        due = round and is_overdue(run, round)
        events = collected(run, connection, round, "deadline") if round and due else []
        mirror.log(connection, events)
    return bool(events)


def after_submitting(run: Run, connection: Connection, submitted: Submitted) -> list[Event]:
    return _if_all_in(run, connection, submitted.panelist, submitted.answers != [])


def after_leaving(run: Run, connection: Connection, panelist: str) -> list[Event]:
    """What follows a `Withdrew` that is not yet logged."""
    return _if_all_in(run, connection, panelist, False)


def _if_all_in(run: Run, connection: Connection, panelist: str, counts: bool) -> list[Event]:
    round = open_round(run)
    if round is None or not run.fieldwork.closing_of(round.number).when_all_in:
        return []
    if set(awaited(run, round.number)) - {panelist}:
        return []
    return collected(run, connection, round, "all_in", (panelist, counts))


def collected(
    run: Run, connection: Connection, round: Round, by: Cause, last: tuple[str, bool] = ("", False)
) -> list[Event]:
    """Nothing, without a quorum. `last` is someone whose own event precedes these, and whether
    that leaves them with answers."""
    number, saved = round.number, drafts.of_round(connection, run.id, round.number)
    ids, unnamed = run.answer_ids(number), own_answers.unnaming(run, connection)
    events: list[Event] = []
    heard = last[1] + sum(_may_answer(run, round, place) for place in run.study.model_seats())
    for id in (id for id in invited(run, number) if id != last[0]):
        answers = own_answers.answers_of(run, round, id, ids[id], saved.get(id, {}), unnamed)
        finished = has_finished(run, number, id)
        # Else, past the deadline, a latecomer's first click would close the round on them.
        if finished or by != "deadline":
            heard += any(each.status != "missing" and each.item != PROPOSAL for each in answers)
        if not own_answers.is_logged(run, round, id, answers):
            events.append(Submitted(round=number, panelist=id, answers=answers, finished=finished))
    if heard < run.study.answers_needed:
        return []
    drafts.clear(connection, run.id, number)
    return [*events, Collected(round=number, by=by), *woken(run)]


def _may_answer(run: Run, round: Round, place: int) -> bool:
    answers = [round.answer(run.panel[place].id, item) for item in round.item_ids()]
    return any(answer is None or answer.status != "failed" for answer in answers)


def woken(run: Run) -> list[Event]:
    """A run that is paused or has failed stays so, until it is resumed."""
    return [StatusChanged(status="running")] if run.status == "waiting" else []
