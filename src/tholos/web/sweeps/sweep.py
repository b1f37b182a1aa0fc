"""A sweep's progress, its runs and its report. The command line starts it."""

from collections import Counter
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from sqlalchemy import Row

from tholos.app import runs
from tholos.errors import InputError
from tholos.study.sweep import Design, SweepLimits, labels, outline
from tholos.sweeps.overview import find_sweep, overview, runs_and_standings
from tholos.web.layout import go_to, page
from tholos.web.pagination import paged
from tholos.web.run import downloads
from tholos.web.site import Here

router = APIRouter(prefix="/sweeps/{id}")

_RUNS_A_PAGE = 50


def _sweep(id: str, site: Here) -> Row[Any]:
    try:
        return find_sweep(site.database, id)
    except InputError as error:
        raise HTTPException(404, str(error)) from None


Stored = Annotated[Row[Any], Depends(_sweep)]


@router.get("")
def sweep_page(site: Here, sweep: Stored, only: str = "", at: str = "") -> Response:
    members = runs_and_standings(site.database, sweep.id)
    chosen = [(row, standing) for row, standing in members if only in ("", standing)]
    design = Design.model_validate_json(sweep.design)
    return page(
        "sweeps/sweep.html",
        here=f"/sweeps/{sweep.id}",
        sweep=overview(sweep, Counter(standing for _, standing in members)),
        drawn=sweep,
        terms=SweepLimits.model_validate_json(sweep.terms),
        design=design,
        outline=outline(len(design.conditions), design.questions, design.repeats),
        conditions=labels(design.conditions),
        only=only,
        **paged(chosen, _RUNS_A_PAGE, at),
    )


@router.get("/report")
def report(sweep: Stored) -> Response:
    return downloads.report(sweep.id)


@router.get("/download.{suffix}")
def download(sweep: Stored, suffix: str) -> Response:
    return downloads.download(sweep.id, suffix)


@router.post("/delete")
def delete(request: Request, sweep: Stored) -> Response:
    runs.delete(sweep.id)
    return go_to(request, "/")
