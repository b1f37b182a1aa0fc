"""A panelist's one address. What it shows follows from where they and the study stand."""

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from tholos.panels import own_answers
from tholos.panels.response import has_finished, is_invited, open_round
from tholos.people import answers
from tholos.people.answers import Outcome, Sent, revision
from tholos.protocols.registry import protocol_named
from tholos.runs.run import Round, Run
from tholos.store.drafts import Typed
from tholos.store.people import Person
from tholos.web.links import Holder
from tholos.web.panelist.fields import Fields, sent_by
from tholos.web.panelist.queue import IN_TURN
from tholos.web.panelist.views import consent_view, drawn, form_view, in_words
from tholos.web.people.deadlines import close_if_due
from tholos.web.site import Here, Site

router = APIRouter(prefix="/p/{token}", dependencies=[IN_TURN])


@router.get("")
def own_page(site: Here, person: Holder, edit: str = "", saved: str = "") -> Response:
    if not protocol_named(site.row(person.run_id).protocol).has_rounds:
        return RedirectResponse(f"/p/{person.token}/read", 303)
    close_if_due(site, person.run_id)
    with site.mirror(person.run_id).current() as run:
        round, id = open_round(run), person.panelist
        if round is None or not is_invited(run, round.number, id):
            return _resting(run, person, {})
        if id not in run.fieldwork.background:
            return drawn("consent", run, person, **consent_view(run))
        stored = _stored(site, run, round, person)
        if has_finished(run, round.number, id) and not (edit or saved):
            return _resting(run, person, stored)
        view = form_view(run, round, id, site.feedback(run, round.number - 1), stored)
    return drawn("form", run, person, **view, just_saved=bool(saved))


@router.post("")
def send(site: Here, person: Holder, fields: Fields) -> Response:
    """The whole form, to submit or to save for later."""
    close_if_due(site, person.run_id)
    mirror = site.mirror(person.run_id)
    with mirror.current() as run:
        sent = sent_by(run, person.panelist, fields)
    if "later" in fields:
        with mirror.writing() as (run, connection):
            outcome = answers.save(run, connection, sent)
        return _refused(site, person, sent, outcome) or _back(person, "?saved=1")
    outcome = answers.submit(mirror, sent)
    with mirror.current() as run:
        if run.status == "running" and not open_round(run):
            site.scheduler.take_up(run.id)
    return _refused(site, person, sent, outcome) or _back(person, "")


def _refused(site: Site, person: Person, sent: Sent, outcome: Outcome) -> Response | None:
    """A page that says why, and holds all that was sent."""
    if not (outcome.closed or outcome.conflicts or outcome.problems):
        return None
    typed = {id: entry.typed for id, entry in sent.entries.items()}
    with site.mirror(person.run_id).current() as run:
        round = answers.form_of(run, person.panelist)
        if round is None or round.number != sent.round:
            items = own_answers.asked(run, run.rounds[sent.round - 1]) if typed else []
            said = [(item, in_words(item, typed[item.id])) for item in items if typed.get(item.id)]
            return drawn("late", run, person, 409, number=sent.round, said=said)
        # An item that this page left alone shows what is stored, which may be another tab's.
        changed = {id for id, entry in sent.entries.items() if entry.seen != revision(entry.typed)}
        unsaved = {id: typed[id] for id in {*outcome.conflicts, *outcome.problems} & changed}
        stored, feedback = _stored(site, run, round, person), site.feedback(run, round.number - 1)
        view = form_view(run, round, person.panelist, feedback, stored, unsaved, outcome)
    return drawn("form", run, person, 409 if outcome.conflicts else 400, **view)


def _resting(run: Run, person: Person, stored: dict[str, Typed]) -> Response:
    """Where there is nothing to fill in."""
    id, round = person.panelist, run.rounds[-1] if run.rounds else Round(0)
    said = [
        (item, in_words(item, stored.get(item.id) or own_answers.logged(round, id, item)))
        for item in (own_answers.asked(run, round) if stored or round.responded(id) else [])
    ]
    return drawn("resting", run, person, round=round, is_open=bool(open_round(run)), said=said)


def _stored(site: Site, run: Run, round: Round, person: Person) -> dict[str, Typed]:
    with site.database.reading() as connection:
        return answers.saved(run, connection, round, person.panelist)


def _back(person: Person, query: str) -> Response:
    return RedirectResponse(f"/p/{person.token}{query}", 303)
