"""Every route, behind the guard."""

from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, FastAPI, Response
from fastapi.openapi.utils import get_openapi
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from tholos.errors import TholosError
from tholos.study.schema import Study
from tholos.web import json_api
from tholos.web.guard import Guard
from tholos.web.pages import (
    citation,
    controls,
    downloads,
    editing,
    home,
    run,
    sign_in,
    spending,
    survey,
    sweeps,
)
from tholos.web.pages.answering import consenting, form, leaving, saving
from tholos.web.pages.lab import auditing, comparing, forking
from tholos.web.pages.people import building, design, feedback, mail, roster, rounds
from tholos.web.pages.screening import invited, reading, records, screeners, start
from tholos.web.problems import explain
from tholos.web.rendering import stylesheet
from tholos.web.site import Site

router = APIRouter()
ROUTERS = [
    router,
    json_api.router,
    *(page.router for page in (saving, form, consenting, leaving, rounds, feedback)),
    *(page.router for page in (sign_in, home, survey, run, citation, downloads)),
    *(forms.router for forms in (sweeps, controls, spending, editing)),
    *(page.router for page in (auditing, comparing, forking)),
    *(page.router for page in (building, design, roster, mail)),
    *(page.router for page in (start, reading, records, screeners, invited)),
]


@router.get("/healthz")
async def health() -> dict[str, str]:
    return {"status": "ok"}


@router.get("/static/tholos.css")
def styles() -> Response:
    return Response(stylesheet(), media_type="text/css")


@router.get("/openapi.json")
def description() -> dict[str, Any]:
    document = get_openapi(title="Tholos", version=version("tholos"), routes=json_api.router.routes)
    study = Study.model_json_schema(ref_template="#/components/schemas/{model}")
    document["components"]["schemas"] |= {**study.pop("$defs"), "Study": study}
    document["components"]["securitySchemes"] = {"owner": {"type": "http", "scheme": "bearer"}}
    return document | {"security": [{"owner": []}]}


def create_app(site: Site) -> ASGIApp:
    # A trace would hold a request's path, and so a private link.
    app = FastAPI(openapi_url=None, telemetry={"tracing": False, "metrics": False, "logs": False})
    app.state.site = site
    for each in ROUTERS:
        app.include_router(each)
    app.mount("/static", StaticFiles(packages=[("tholos.web", "static")]))
    for kind in (HTTPException, TholosError, Exception):
        app.add_exception_handler(kind, explain)
    return Guard(app, site)
