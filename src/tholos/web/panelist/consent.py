"""A panelist agrees to take part, and answers the background questions."""

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from tholos.people import answers
from tholos.web.links import Holder
from tholos.web.panelist.fields import Fields, entries
from tholos.web.panelist.queue import IN_TURN
from tholos.web.panelist.views import consent_view, drawn
from tholos.web.site import Here

router = APIRouter(prefix="/p/{token}", dependencies=[IN_TURN])


@router.post("/consent")
def consent(site: Here, person: Holder, fields: Fields) -> Response:
    mirror = site.mirror(person.run_id)
    with mirror.current() as run:
        items = run.study.background_questions()
    typed = {id: entry.typed for id, entry in entries(fields, items).items()}
    problems = {"": "To take part, tick the box to say that you agree."}
    if fields.get("agree") and not (problems := answers.consent(mirror, person.panelist, typed)):
        return RedirectResponse(f"/p/{person.token}", 303)
    return drawn("consent", run, person, 400, **consent_view(run, typed, problems))
