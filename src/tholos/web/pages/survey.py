"""Analyse a survey tool's exports. The files name people, so they are not kept."""

from typing import Any

from fastapi import APIRouter, Request, Response

from tholos.api.analyzing import analyze
from tholos.errors import InputError
from tholos.files.tables import SUFFIXES
from tholos.surveys.order import in_order
from tholos.web import uploads
from tholos.web.forms import Form, Submitted
from tholos.web.rendering import go_to, page

router = APIRouter()

# Listed, since `analyze` also takes paths to write to.
_TEXTS = ("title", "scale", "kind", "labels", "items", "rule", "agree", "threshold")
_LAYOUT = ("id", "round", "group", "item", "value", "bound", "encoding", "decimal", "repeats")
_LISTS = ("unable", "skip", "sheet")
_NUMBERS = ("header_row", "quantile")
_SWITCHES = ("count_unable", "every_group", "stack")


@router.get("/surveys")
def survey_form() -> Response:
    return page("survey.html", suffixes=SUFFIXES)


@router.post("/surveys")
def analyse(request: Request, form: Submitted) -> Response:
    if not (files := form.files("files")):
        raise InputError("Choose the survey's exports: one file for each round.")
    with uploads.passing(files) as (folder, paths):
        rounds = (
            [folder] if form.has("one_round") else sorted(paths, key=lambda p: in_order(p.name))
        )
        result = analyze(rounds, progress=False, **_options(form))
    return go_to(request, f"/runs/{result.id}")


def _options(form: Form) -> dict[str, Any]:
    options: dict[str, Any] = form.filled(*_TEXTS, *_LAYOUT)
    options |= {name: form.lines(name) or None for name in _LISTS}
    options |= {name: form.has(name) for name in _SWITCHES}
    for name, text in form.filled(*_NUMBERS).items():
        if not (text.isdecimal() and len(text) < 7):
            raise InputError(f"--{name.replace('_', '-')} must be a whole number.")
        options[name] = int(text)
    return options
