"""What a study's owner does between rounds: edit the next one, then open it or end the study."""

from collections.abc import Callable, Mapping, Sequence
from itertools import count
from typing import Any

from tholos.api.fieldwork import check_deadline, woken
from tholos.api.steering import MOST_CHARACTERS
from tholos.errors import InputError
from tholos.record.events import Amended, Event, Stopped
from tholos.record.people import ClosingSet, Planned
from tholos.record.run import Run
from tholos.results.response import invited, plan_under_review
from tholos.store.mirror import Mirror
from tholos.study.conflicts import conflicts
from tholos.study.items import Item
from tholos.study.schema import Rounds
from tholos.study.source import StudySource
from tholos.text.plain import clean


def edit_items(mirror: Mirror, number: int, items: Sequence[Mapping[str, Any]]) -> None:
    """An item keeps its id through a rewording. One without an id is new."""

    def change(run: Run, plan: Planned) -> dict[str, Any]:
        if not plan.items:
            raise InputError("This study asks its question in every round, so it has no items.")
        checked = _checked(run, plan, items)
        kept = {id: origin for id, origin in plan.origins.items() if id in {i.id for i in checked}}
        return {"items": checked, "origins": kept}

    _edit(mirror, number, change)


def edit_invitation(mirror: Mirror, number: int, message: str, reinvite: bool) -> None:
    if len(message) > MOST_CHARACTERS:
        raise InputError(f"Keep the message to {MOST_CHARACTERS:,} characters.")
    _edit(mirror, number, lambda run, plan: {"message": clean(message), "reinvite": reinvite})


def edit_feedback(mirror: Mirror, number: int, texts: Mapping[str, str | None]) -> None:
    """By the keys of `Planned.rewritten`. None brings the author's own words back."""

    def change(run: Run, plan: Planned) -> dict[str, Any]:
        merged = {**plan.rewritten, **texts}.items()
        return {"rewritten": {key: clean(text) for key, text in merged if text is not None}}

    _edit(mirror, number, change)


def open_next(mirror: Mirror, closing: ClosingSet) -> None:
    """Asking twice opens no second round."""
    check_deadline(closing)

    def approve(run: Run) -> list[Event]:
        plan = plan_under_review(run)
        if plan is None or plan.round != closing.round:
            return []
        if not invited(run, plan.round):
            raise InputError("No person is left to ask. Invite everyone again, or end the study.")
        return [plan.model_copy(update={"approved": True}), closing, *woken(run)]

    mirror.append(approve)


def end_study(mirror: Mirror, number: int) -> None:
    """In place of round `number`."""

    def end(run: Run) -> list[Event]:
        if run.stop_reason:
            return []
        held = _plan(run, number).round - 1
        shorter = run.study.model_copy(update={"rounds": Rounds(held, held)})
        return [Amended(study=shorter), Stopped(reason="round_limit"), *woken(run)]

    mirror.append(end)


def _edit(mirror: Mirror, number: int, change: Callable[[Run, Planned], dict[str, Any]]) -> None:
    def edited(run: Run) -> list[Event]:
        plan = _plan(run, number)
        new = plan.model_copy(update=change(run, plan))
        return [new] if new != plan else []

    mirror.append(edited)


def _plan(run: Run, number: int) -> Planned:
    plan = plan_under_review(run)
    if plan is None or plan.round != number:
        raise InputError(f"Round {number} is no longer under review, so it cannot be changed.")
    return plan


def _checked(run: Run, plan: Planned, items: Sequence[Mapping[str, Any]]) -> list[Item]:
    if not items:
        raise InputError("A round needs at least one item. Add one, or end the study.")
    used = {item.id for round in run.rounds for item in round.items} | {i.id for i in plan.items}
    fresh = (id for n in count(1) if (id := f"s{n}") not in used)
    named = [{**item, "id": item.get("id") or next(fresh)} for item in items]
    source = StudySource(run.study.model_dump(), {"items": named, "kind": "open"})
    study = source.study()
    for location, problem in conflicts(study):
        raise InputError(source.blame(location, problem))
    return study.questionnaire()
