"""An invited screener's desk. Its template is not given the run, so it can show nobody else."""

from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Response

from tholos.protocols.registry import protocol_named
from tholos.web.forms import Submitted
from tholos.web.layout import page
from tholos.web.links import Holder
from tholos.web.screening.desk import Desk, decided, reading_view
from tholos.web.site import Here

router = APIRouter(prefix="/p/{token}/read")


def _desk(site: Here, person: Holder) -> Desk:
    row = site.row(person.run_id)
    if protocol_named(row.protocol).has_rounds:
        raise HTTPException(404, "This link has no records to read. Open it as it was sent to you.")
    if row.status == "cancelled":
        raise HTTPException(410, "This screening was called off. Your decisions so far are kept.")
    return Desk(site, person.run_id, person.panelist, f"/p/{person.token}/read")


OwnDesk = Annotated[Desk, Depends(_desk)]


@router.get("")
def reading_page(desk: OwnDesk, record: str = "", offered: str = "") -> Response:
    title = desk.site.row(desk.run).question
    return page("screening/invited.html", title=title, **reading_view(desk, record, bool(offered)))


@router.post("")
def decide(desk: OwnDesk, form: Submitted) -> Response:
    return decided(desk, form)
