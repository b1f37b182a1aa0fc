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
from tholos.web import json_api, sign_in
from tholos.web.audits import page as audits_page
from tholos.web.guard import Guard
from tholos.web.home import page as home_page
from tholos.web.layout import stylesheet
from tholos.web.panelist import autosave, consent, form, withdrawal
from tholos.web.people import design, feedback, mail, new_study, roster, rounds
from tholos.web.problems import explain
from tholos.web.run import citation, compare, controls, downloads, edits, fork, requests
from tholos.web.run import page as run_page
from tholos.web.screening import desk, invited, records, screeners, start
from tholos.web.site import Site
from tholos.web.surveys import page as surveys_page
from tholos.web.sweeps import page as sweeps_page

router = APIRouter()
ROUTERS = [
    router,
    json_api.router,
    *(page.router for page in (autosave, form, consent, withdrawal, rounds, feedback)),
    *(page.router for page in (sign_in, home_page, surveys_page, run_page, citation, downloads)),
    *(forms.router for forms in (sweeps_page, controls, requests, edits)),
    *(page.router for page in (audits_page, compare, fork)),
    *(page.router for page in (new_study, design, roster, mail)),
    *(page.router for page in (start, desk, records, screeners, invited)),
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
