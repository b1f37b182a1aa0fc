"""One record at a time, with the screener's progress beside it."""

import re
from collections import Counter
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple, get_args

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from markupsafe import Markup

from tholos.errors import InputError
from tholos.runs.run import Run
from tholos.runs.screening.events import OWNER, Choice, Screened
from tholos.runs.screening.standings import conflicts, may_read, unread
from tholos.screening import decisions, hand_sample
from tholos.screening.calibration import has_verdicts, shortfall
from tholos.screening.progress import reading
from tholos.text.plain import clean, one_line
from tholos.text.stems import split_words
from tholos.web.forms import Form, Submitted
from tholos.web.layout import go_to, page, with_query
from tholos.web.screening.frame import ScreeningId, frame
from tholos.web.site import Here, Site

if TYPE_CHECKING:
    from tholos.screening.ranker import Highlights

router = APIRouter(prefix="/runs/{id}")

_CHOICES: dict[str, Choice] = {choice: choice for choice in get_args(Choice)}
_CURVE_POINTS = 200


class Desk(NamedTuple):
    """The screener whose reading a page shows."""

    site: Site
    run: str
    screener: str
    address: str


@router.get("/read")
def reading_page(site: Here, id: ScreeningId, record: str = "", offered: str = "") -> Response:
    with site.mirror(id).current() as run:
        conflict_view = _resolving_view(run, record) if run.collection.screeners else None
    view = conflict_view or reading_view(_owners_desk(site, id), record, bool(offered))
    with site.mirror(id).current() as run:
        return page("screening/read.html", **frame(site, run), **view, **_sample_view(run))


@router.post("/read")
def decide(site: Here, id: ScreeningId, form: Submitted) -> Response:
    return decided(_owners_desk(site, id), form)


@router.post("/sample")
def draw_sample(request: Request, site: Here, id: ScreeningId, form: Submitted) -> Response:
    hand_sample.start(site.mirror(id), form.text("size"))
    return go_to(request, f"/runs/{id}/read")


@router.post("/finish")
def finish(request: Request, site: Here, id: ScreeningId) -> Response:
    decisions.finish(site.mirror(id))
    return go_to(request, f"/runs/{id}/counts")


def reading_view(desk: Desk, picked: str, offered: bool) -> dict[str, Any]:
    ranker = desk.site.ranker(desk.run)
    offer = ranker.offer(desk.screener)
    with desk.site.mirror(desk.run).current() as run:
        progress, sample = reading(run, desk.screener), run.collection.sample
        sampled = len(sample.keys() - unread(run, desk.screener)) if sample else 0
        view: dict[str, Any] = _record_view(run, desk.screener, picked, offer.record) | {
            "address": desk.address,
            "offered": offered or not picked,
            "at_random": not picked and not offer.ranked,
            "progress": progress,
            "curve": _curve(progress.finds),
            "sampling": (sampled, len(sample)) if sampled < len(sample) else None,
            "automated": has_verdicts(run),
        }
    # The sample tests the ranking, so the ranking must not sway its labels.
    hinted = view["record"] and not view["sampling"]
    terms = ranker.terms(desk.screener, view["record"]) if hinted else None
    return view | {"marked": lambda text: _marked(text, terms)}


def _sample_view(run: Run) -> dict[str, Any]:
    """Return, for the owner alone, the offer of a random sample or what came of one."""
    done, ratings = run.collection.calibration, run.collection.ratings.values()
    settled = Counter(each.verdict for each in ratings if each.reason.endswith("the cut-off"))
    return {
        "sample_size": hand_sample.size_to_offer(run),
        "shortfall": shortfall(done) if done and not done.enough else None,
        "settled": settled if done and done.enough else None,
    }


def _resolving_view(run: Run, picked: str) -> dict[str, Any]:
    """Return the owner's desk in a screening with two screeners, which shows their conflicts."""
    waiting = conflicts(run)
    return _record_view(run, OWNER, picked, next(iter(waiting), None)) | {
        "address": f"/runs/{run.id}/read",
        "offered": False,
        "conflicts": len(waiting),
        "marked": str,
    }


def _record_view(run: Run, screener: str, picked: str, next_up: str | None) -> dict[str, Any]:
    records, own = run.collection.records, run.collection.decided_by(screener)
    allowed = picked in records if screener == OWNER else may_read(run, screener, picked)
    if picked and not allowed:
        raise InputError("This screening has no such record. Go back, and reload the page.")
    last = next(reversed(own), None)
    return {
        "record": records.get(picked or next_up or ""),
        "earlier": own.get(picked),
        "last": last and (records[last], own[last]),
        "settings": run.study.screening,
    }


def decided(desk: Desk, form: Form) -> Response:
    """Log a form's decision. The form names its record, so sending it twice decides no more."""
    mirror = desk.site.mirror(desk.run)
    if undone := form.text("undo"):
        with mirror.current() as run:
            earlier = run.collection.decided_by(desk.screener).get(undone)
        offered = "" if earlier and earlier.drawn_from is None else "1"
        decisions.decide(mirror, Screened(record=undone, by=desk.screener, choice=None))
        return RedirectResponse(with_query(desk.address, record=undone, offered=offered), 303)
    reason = one_line(form.text("reason"))[:1000]
    if not (choice := _CHOICES.get("exclude" if reason else form.text("choice"))):
        raise InputError("Choose include, exclude or unsure.")
    decision = Screened(
        record=form.text("record"),
        by=desk.screener,
        choice=choice,
        reason=reason,
        note=clean(form.text("note")),
        offered=form.has("offered"),
    )
    decisions.decide(mirror, decision)
    hand_sample.settle(mirror)
    return RedirectResponse(desk.address, 303)


def _owners_desk(site: Site, id: str) -> Desk:
    return Desk(site, id, OWNER, f"/runs/{id}/read")


def _marked(text: str, terms: "Highlights | None") -> Markup:
    def mark(piece: str) -> str:
        words = set(split_words(piece))
        if terms and words & terms.in_favour:
            return Markup("<mark>{}</mark>").format(piece)
        if terms and words & terms.against:
            return Markup('<mark class="against">{}</mark>').format(piece)
        return piece

    return Markup().join(map(mark, re.split(r"(\w+)", text)))


def _curve(finds: list[bool]) -> str:
    """Return SVG points in a box of 100 by 50: relevant records found, against records read."""
    found = [0, *accumulate(map(int, finds))]
    places = sorted({round(n * len(finds) / _CURVE_POINTS) for n in range(_CURVE_POINTS + 1)})
    across, up = 100 / max(len(finds), 1), 50 / max(found[-1], 1)
    return " ".join(f"{read * across:.1f},{50 - found[read] * up:.1f}" for read in places)
