"""Save single items as they are answered.

Saves that arrive together share a transaction, and so the wait for the disk. None is acknowledged
before that has been committed.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse

from tholos.panels import own_answers
from tholos.people import answers
from tholos.people.answers import Outcome, Sent
from tholos.runs.run import Run
from tholos.store import people
from tholos.web.links import is_token, refusal
from tholos.web.panelist.batches import Batcher
from tholos.web.panelist.fields import read_fields, sent_by
from tholos.web.panelist.views import conflict
from tholos.web.people.deadlines import close_if_due
from tholos.web.site import Site

router = APIRouter(prefix="/p/{token}")


class _Save(NamedTuple):
    token: str
    fields: dict[str, str]


@router.post("/save")
async def save(request: Request) -> Response:
    state, token = request.app.state, request.path_params["token"]
    if not hasattr(state, "saves"):
        state.saves = Batcher(partial(_save_all, state.site))
    fields = await read_fields(request)
    saves: Batcher[_Save, Response | None] = state.saves
    if is_token(token) and (response := await saves.do(_Save(token, fields))):
        return response
    raise refusal(request, state.site)


def _save_all(site: Site, saves: Sequence[_Save]) -> list[Response | None]:
    with site.database.reading() as connection:
        holders = people.by_tokens(connection, [each.token for each in saves])
    responses: list[Response | None] = [None] * len(saves)
    for id in {person.run_id for person in holders.values()}:
        close_if_due(site, id)
        with site.mirror(id).writing() as (run, connection):
            for place, (token, fields) in enumerate(saves):
                if (person := holders.get(token)) and person.run_id == id:
                    sent = sent_by(run, person.panelist, fields)
                    outcome = answers.save(run, connection, sent)
                    responses[place] = _acknowledged(run, sent, outcome)
    return responses


def _acknowledged(run: Run, sent: Sent, outcome: Outcome) -> Response:
    if outcome.closed:
        error = "This round has closed, so your latest changes are not saved. They are still here."
        return JSONResponse({"error": error, "closed": True}, 409)
    told = {}
    for place, item in enumerate(own_answers.asked(run, run.rounds[sent.round - 1]), 1):
        if (stored := outcome.conflicts.get(item.id)) is not None:
            told[place] = {"seen": answers.revision(stored), "refused": conflict(item, stored)}
        elif item.id in outcome.problems:
            told[place] = {"refused": outcome.problems[item.id]}
        elif item.id in outcome.revisions:
            told[place] = {"seen": outcome.revisions[item.id]}
            if doubts := own_answers.problems([item], {item.id: sent.entries[item.id].typed}):
                told[place]["doubted"] = doubts[item.id]  # kept, but it would not count
    return JSONResponse({"items": told}, 409 if outcome.conflicts or outcome.problems else 200)
