"""A panelist withdraws, and may have their data erased."""

from fastapi import APIRouter, HTTPException, Response

from tholos.people.erasure import api
from tholos.runs.run import Run
from tholos.store.people import Person
from tholos.web.links import Holder
from tholos.web.panelist.fields import Fields
from tholos.web.panelist.views import drawn
from tholos.web.site import Here, Site

router = APIRouter(prefix="/p/{token}")


@router.get("/withdraw")
def leaving_page(site: Here, person: Holder) -> Response:
    return drawn("leaving", _study(site, person), person)


@router.post("/withdraw")
def withdraw(site: Here, person: Holder, fields: Fields) -> Response:
    run, erase = _study(site, person), "erase" in fields
    with site.scheduler.taking_up(run.id):
        (api.erase if erase else api.withdraw)(site.mirror(run.id), person.panelist)
    return drawn("left", _study(site, person), person, erased=erase)


def _study(site: Site, person: Person) -> Run:
    with site.mirror(person.run_id).current() as run:
        if not run.study.has_people:
            raise HTTPException(404, "To stop taking part, tell the person who invited you.")
        return run
