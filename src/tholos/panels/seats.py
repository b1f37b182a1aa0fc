"""Seat a panel, and change it later. An id is never given twice."""

from collections.abc import Sequence
from itertools import count, cycle

from tholos.runs.entries import Dispute, Seat
from tholos.runs.events import Amended, Event, Seated
from tholos.runs.run import Run
from tholos.runs.steps import PAUSE, Decide, Step
from tholos.study.schema import Panelist

_SPARE_EMOJI = "🦉🦊🐢🐝🦋🐙🦜🐳🦔🐘🦩🐞"
_PERSON = "👤"
Placed = tuple[str | None, Panelist]
"""A panelist after their id, which a newcomer lacks."""


def seat(run: Run, panel: Sequence[Panelist], disputes: Sequence[Dispute] = ()) -> list[Step]:
    seated = Seated(panel=_seats(run, [(None, each) for each in panel]), disputes=list(disputes))
    pause = [PAUSE] if run.study.review else []
    return [Decide(seated), *pause]


def reseat(run: Run, panel: Sequence[Placed], *, fulfils: int = 0) -> list[Event]:
    """The study then gives the panel. Those who stay keep their models."""
    dealt = run.study.model_seats() if len(run.study.model) > 1 else []
    models = {run.panel[place].id: run.study.seat_model(place).name for place in dealt}
    given = [
        each.model_copy(update={"model": models[id]}) if id and id in models else each
        for id, each in panel
    ]
    held = {belief for each in given for belief in each.beliefs}
    known = {opinion for dispute in run.disputes for opinion in dispute.opinions}
    return [
        Amended(study=run.study.model_copy(update={"panel": given})),
        Seated(
            panel=_seats(run, panel),
            disputes=run.disputes if held <= known else [],
            fulfils=fulfils,
        ),
    ]


def _seats(run: Run, panel: Sequence[Placed]) -> list[Seat]:
    chosen = {each.emoji for _, each in panel} | {run.seats[id].emoji for id, _ in panel if id}
    spare = cycle([emoji for emoji in _SPARE_EMOJI if emoji not in chosen] or _SPARE_EMOJI)
    numbers = count(len(run.seats) + 1)
    return [
        Seat(
            id=id or f"p{next(numbers)}",
            title=each.title,
            emoji=_PERSON
            if each.kind == "human"
            else each.emoji or (run.seats[id].emoji if id else next(spare)),
            background=each.background,
            beliefs=each.beliefs,
            kind=each.kind,
            group=each.group,
        )
        for id, each in panel
    ]
