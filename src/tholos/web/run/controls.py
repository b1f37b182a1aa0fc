"""The forms that stop a run, resume it or remove it."""

from typing import cast

from fastapi import APIRouter, Request, Response

from tholos.app import runs, start
from tholos.app.declare import RunOptions
from tholos.app.served_study import check_model
from tholos.errors import InputError
from tholos.text.plain import one_line
from tholos.web.forms import Submitted
from tholos.web.layout import go_to
from tholos.web.site import Here, RunId

router = APIRouter(prefix="/runs/{id}")


@router.post("/pause")
def pause(request: Request, id: RunId) -> Response:
    runs.pause(id)
    return go_to(request, f"/runs/{id}")


@router.post("/resume")
def resume(request: Request, site: Here, id: RunId, form: Submitted) -> Response:
    # The form takes no base URL, since one would be trusted with the key.
    options = form.filled("model", "max_cost", "max_tokens")
    check_model(site, one_line(form.text("model")))
    if options and site.load(id).status not in ("failed", "finished"):
        raise InputError("The model and the budget can change only once a run has stopped.")
    with site.scheduler.taking_up(id):
        start.reopen(id, cast(RunOptions, options))
    return go_to(request, f"/runs/{id}")


@router.post("/cancel")
def cancel(request: Request, id: RunId) -> Response:
    runs.cancel(id)
    return go_to(request, f"/runs/{id}")


@router.post("/delete")
def delete(request: Request, site: Here, id: RunId) -> Response:
    runs.delete(id)
    site.forget(id)
    return go_to(request, "/")
