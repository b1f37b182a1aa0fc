"""End the collection of a round: by hand, by its deadline, or when all are in.

Whatever people have saved by then is logged in the same transaction, so a save either counts or
is refused. Where the run is left `running`, someone must advance it.
"""

from datetime import UTC, datetime
from typing import Literal, NamedTuple

from sqlalchemy import Connection

from tholos.errors import InputError
from tholos.panels import own_answers
from tholos.panels.response import awaited, has_finished, invited, open_round, quorum
from tholos.runs.entries import Answer
from tholos.runs.events import Event
from tholos.runs.people import PROPOSAL, ClosingSet, Collected, Submitted
from tholos.runs.run import Round, Run
from tholos.runs.status import move
from tholos.store import drafts
from tholos.store.mirror import Mirror
from tholos.text.plain import count

Cause = Literal["owner", "deadline", "all_in"]


class _Latest(NamedTuple):
    """Someone whose own event is not yet logged, and precedes those that close the round."""

    panelist: str = ""
    has_answers: bool = False
    leaves: bool = False


_NOBODY = _Latest()


def close_round(mirror: Mirror, number: int) -> None:
    """The owner may go below the default quorum, but not below one that the study declares.
    Asking twice closes no second round."""
    with mirror.writing() as (run, connection):
        round = open_round(run)
        if round is None or round.number != number:
            return
        fewest = quorum(run, number) if run.study.quorum else 1
        if not (events := collected(run, connection, round, "owner", fewest=fewest)):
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
    return _if_all_in(run, connection, _Latest(submitted.panelist, _counts(submitted.answers)))


def after_leaving(run: Run, connection: Connection, panelist: str) -> list[Event]:
    """What follows a `Withdrew` that is not yet logged."""
    return _if_all_in(run, connection, _Latest(panelist, leaves=True))


def _if_all_in(run: Run, connection: Connection, latest: _Latest) -> list[Event]:
    round = open_round(run)
    if round is None or not run.fieldwork.closing_of(round.number).when_all_in:
        return []
    if set(awaited(run, round.number)) - {latest.panelist}:
        return []
    return collected(run, connection, round, "all_in", latest)


def collected(
    run: Run,
    connection: Connection,
    round: Round,
    by: Cause,
    latest: _Latest = _NOBODY,
    *,
    fewest: int | None = None,
) -> list[Event]:
    """Return the events that close the round, or [] short of `fewest`, by default the quorum."""
    number, saved = round.number, drafts.of_round(connection, run.id, round.number)
    ids, unnamed = run.answer_ids(number), own_answers.unnaming(run, connection)
    staying = [id for id in invited(run, number) if not (latest.leaves and id == latest.panelist)]
    events: list[Event] = []
    heard = int(latest.has_answers)
    if run.study.count_models:
        heard += sum(_may_answer(run, round, place) for place in run.study.model_seats())
    for id in (id for id in staying if id != latest.panelist):
        answers = own_answers.answers_of(run, round, id, ids[id], saved.get(id, {}), unnamed)
        finished = has_finished(run, number, id)
        # Else, past the deadline, a latecomer's first click would close the round on them.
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
