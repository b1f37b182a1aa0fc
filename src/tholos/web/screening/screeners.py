"""The owner's view of two screeners: their links, their progress, and where they differ."""

from fastapi import APIRouter, Request, Response

from tholos.documents.html import render_blocks
from tholos.links.tokens import set_link
from tholos.people.roster import members
from tholos.runs.screening.standings import conflicts, kept_by_one
from tholos.screening.progress import reading
from tholos.screening.screeners import invite_screeners, rename_screener
from tholos.screening.screeners_report import agreement_blocks
from tholos.web.forms import Submitted
from tholos.web.layout import go_to, page
from tholos.web.links import BaseUrl
from tholos.web.screening.frame import ScreeningId, frame
from tholos.web.site import Here

router = APIRouter(prefix="/runs/{id}/screeners")


@router.get("")
def screeners_page(site: Here, id: ScreeningId, base_url: BaseUrl) -> Response:
    screeners = members(site.mirror(id), base_url)
    with site.mirror(id).current() as run:
        return page(
            "screening/screeners.html",
            **frame(site, run),
            base_url=base_url,
            screeners=[(screener, reading(run, screener.panelist)) for screener in screeners],
            agreement=render_blocks(agreement_blocks(run)),
            conflicts=conflicts(run),
            kept_by_one=kept_by_one(run),
        )


@router.post("")
def invite(request: Request, site: Here, id: ScreeningId, form: Submitted) -> Response:
    invite_screeners(site.mirror(id), form.every("name"))
    return go_to(request, f"/runs/{id}/screeners")


@router.post("/{screener}")
def rename(
    request: Request, site: Here, id: ScreeningId, screener: str, form: Submitted
) -> Response:
    rename_screener(site.mirror(id), screener, form.text("name"))
    return go_to(request, f"/runs/{id}/screeners")


@router.post("/{screener}/revoke")
def revoke(request: Request, site: Here, id: ScreeningId, screener: str) -> Response:
    set_link(site.mirror(id), screener, revoked=True)
    return go_to(request, f"/runs/{id}/screeners")


@router.post("/{screener}/reissue")
def reissue(request: Request, site: Here, id: ScreeningId, screener: str) -> Response:
    set_link(site.mirror(id), screener, revoked=False)
    return go_to(request, f"/runs/{id}/screeners")
