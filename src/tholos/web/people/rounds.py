"""The owner's view of the round in hand: who has responded, when it closes, and what opens next."""

from collections import Counter
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from fastapi import APIRouter, Request, Response

from tholos.errors import InputError
from tholos.panels import response
from tholos.people import fieldwork, review
from tholos.ratings.findings import brief
from tholos.ratings.rounds import table_of
from tholos.runs.people import PROPOSAL, ClosingSet, Planned
from tholos.runs.run import Round, Run
from tholos.study.schema import MAX_ROUNDS
from tholos.web.forms import Form, Submitted
from tholos.web.layout import go_to, page
from tholos.web.people.frame import StudyId
from tholos.web.people.item_forms import edited_items
from tholos.web.site import Here, Site

router = APIRouter(prefix="/runs/{id}/round")


@router.get("")
def round_page(site: Here, id: StudyId) -> Response:
    status = site.status(id)
    with site.mirror(id).current() as run:
        round, plan = response.open_round(run), response.plan_under_review(run)
        view = _collecting(site, run, round) if round else {}
        view = _reviewing(run, plan) if plan else view
        zone = datetime.now().astimezone().tzname()
        return page(
            "people/round.html", run=run, status=status, round=round, plan=plan, zone=zone, **view
        )


@router.post("/closing")
def set_closing(request: Request, site: Here, id: StudyId, form: Submitted) -> Response:
    with site.scheduler.taking_up(id):
        fieldwork.set_closing(site.mirror(id), _closing(form))
    return go_to(request, f"/runs/{id}/round")


@router.post("/close")
def close(request: Request, site: Here, id: StudyId, form: Submitted) -> Response:
    with site.scheduler.taking_up(id):
        fieldwork.close_round(site.mirror(id), round_named(form))
    return go_to(request, f"/runs/{id}/round")


@router.post("/plan")
def edit_plan(request: Request, site: Here, id: StudyId, form: Submitted) -> Response:
    """Save the plan. The button that opens the round sends this form too, so no edit is lost."""
    mirror, closing = site.mirror(id), _closing(form)
    with mirror.current() as run:
        plan = run.fieldwork.plan_of(closing.round)
    if form.has("open") and plan.approved:  # This is the second click of a double click.
        return go_to(request, f"/runs/{id}/round")
    if form.has("open"):
        fieldwork.check_deadline(closing)
    items = edited_items(form, "items", plan.items) if plan.items else None
    review.edit_plan(mirror, closing, items, form.text("message"), form.has("reinvite"))
    if form.has("open"):
        with site.scheduler.taking_up(id):
            review.open_next(mirror, closing)
    return go_to(request, f"/runs/{id}/round")


@router.post("/end")
def end(request: Request, site: Here, id: StudyId, form: Submitted) -> Response:
    with site.scheduler.taking_up(id):
        review.end_study(site.mirror(id), round_named(form))
    return go_to(request, f"/runs/{id}/round")


def round_named(form: Form) -> int:
    """Return the round that a form names, so that a stale page cannot act on a later one."""
    if not ((text := form.text("round")).isdecimal() and 0 < int(text[:9]) <= MAX_ROUNDS):
        raise InputError("That form names no round. Reload the page.")
    return int(text)


def _closing(form: Form) -> ClosingSet:
    deadline = None
    if typed := form.text("deadline"):
        try:
            deadline = datetime.fromisoformat(typed)
            # The script sends the zone.
            if deadline.tzinfo is None and (zone := form.text("zone")):
                deadline = deadline.replace(tzinfo=ZoneInfo(zone))
            deadline = deadline if deadline.tzinfo else deadline.astimezone()
        except (ValueError, LookupError, OverflowError, OSError):
            raise InputError("Give the deadline as a date and time: 2027-01-31 17:00.") from None
    return ClosingSet(round=round_named(form), deadline=deadline, when_all_in=form.has("all_in"))


def _collecting(site: Site, run: Run, round: Round) -> dict[str, Any]:
    started = fieldwork.started(site.database, run, round)
    groups: dict[str, Counter[str]] = {}
    for id in response.invited(run, round.number):
        state = "started" if id in started else "not started"
        if response.has_finished(run, round.number, id):
            state = "finished"
        groups.setdefault(run.seats[id].group or "No group", Counter())[state] += 1
    models = [run.panel[place].id for place in run.study.model_seats()]
    return {
        "tally": sum(groups.values(), Counter[str]()),
        "groups": groups,
        "models": len(models),
        "models_done": sum(map(round.responded, models)),
        "closing": run.fieldwork.closing_of(round.number),
        "quorum": response.quorum(run, round.number),
        "overdue": fieldwork.has_passed(fieldwork.deadline_of(run)),
    }


def _reviewing(run: Run, plan: Planned) -> dict[str, Any]:
    last = run.rounds[-1]
    staying = (s.id for s in run.panel if s.kind == "human" and s.id not in run.fieldwork.withdrawn)
    results = table_of(run, last).items if last.items else {}
    planned = {item.id for item in plan.items}
    proposals = (last.given(id, PROPOSAL) for id in run.answer_ids(last.number))
    return {
        "silent": sum(not last.responded(id) for id in staying),
        "closing": run.fieldwork.closing_of(plan.round),
        "results": [
            (item, brief(run.study.consensus, item, results[item.id]), item.id in planned)
            for item in last.items
        ],
        "proposals": [answer.text for answer in proposals if answer],
    }
