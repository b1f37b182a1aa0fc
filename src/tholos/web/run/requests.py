"""The forms that ask a run for more work. Each ignores a repeat, and needs some budget left."""

from collections.abc import Iterator
from contextlib import contextmanager

from fastapi import APIRouter, Request, Response

from tholos.app import requests
from tholos.runs.run import Run
from tholos.text.plain import clean
from tholos.web.forms import Submitted
from tholos.web.layout import go_to
from tholos.web.problems import FixedElsewhere
from tholos.web.run import repeats
from tholos.web.site import Here, RunId, Site

router = APIRouter(prefix="/runs/{id}")


@router.post("/rounds")
def add_round(request: Request, site: Here, id: RunId, seen: str = "") -> Response:
    with _with_budget_left(site, id) as run:
        if seen not in ("", repeats.measures(run)["rounds"]):
            return go_to(request, f"/runs/{id}", resting_at=f"round-{len(run.rounds)}")
        with site.scheduler.taking_up(id):
            requests.add_round(id)
    if run.status in ("paused", "failed"):  # The round cannot begin yet, and the page says why.
        return go_to(request, f"/runs/{id}", resting_at="held")
    return go_to(request, f"/runs/{id}#round-{run.next_round}")


@router.post("/notes")
def add_note(request: Request, site: Here, id: RunId, form: Submitted, seen: str = "") -> Response:
    text, to = form.text("text"), form.text("to") or None
    with _with_budget_left(site, id) as run:
        if seen.isdecimal() and repeats.noted_since(run, int(seen[:9]), clean(text), to):
            return go_to(request, f"/runs/{id}", resting_at=f"round-{run.notes[-1].round}")
        with site.scheduler.taking_up(id):
            requests.add_note(id, text, to)
    return go_to(request, f"/runs/{id}#round-{run.next_round}")


@router.post("/personas/cast")
def cast_persona(request: Request, site: Here, id: RunId, seen: str = "") -> Response:
    with _with_budget_left(site, id) as run:
        if seen in ("", repeats.measures(run)["personas"]):
            with site.scheduler.taking_up(id):
                requests.want_persona(id)
    return go_to(request, f"/runs/{id}")


@router.post("/turns/retry")
def retry_turns(request: Request, site: Here, id: RunId, seen: str = "") -> Response:
    with _with_budget_left(site, id) as run:
        if seen in ("", repeats.measures(run)["turns"]):
            with site.scheduler.taking_up(id):
                requests.retry_turns(id)
    return go_to(request, f"/runs/{id}", resting_at=f"round-{len(run.rounds)}")


@contextmanager
def _with_budget_left(site: Site, id: str) -> Iterator[Run]:
    with site.spending:
        run = site.load(id)
        if run.status == "finished" and run.stop_reason == "budget":
            message = "The budget is used up. Give a larger one, then ask again."
            raise FixedElsewhere(message, f"/runs/{id}#budget", "Raise the budget")
        yield run
