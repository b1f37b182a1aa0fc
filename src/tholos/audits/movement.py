"""Who moved, how far, and after which feedback. People are counted together, never singled out."""

from collections import defaultdict
from collections.abc import Iterator
from heapq import nlargest
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from tholos.protocols.delphi.questionnaire.placebo import MEASURED
from tholos.ratings.figures import amount, given, label
from tholos.ratings.pools import pool
from tholos.ratings.rounds import Table, asked_twice
from tholos.ratings.sheets import ANSWERED, Column
from tholos.runs.entries import Seat
from tholos.runs.run import Run

PEOPLE = "The people"
_LARGEST = 10


class Mover(BaseModel):
    panelist: str | None
    """None for the people, who are counted together."""
    title: str
    paired: int
    """Answers that were given in two rounds running. A failed one is in no pair."""
    moved: int
    towards: int | None = None
    """Of the moves, those towards the panel's last answer."""
    distance: float | None = None
    """The mean over all pairs, as a share of the scale. For words, between embeddings."""
    rounds: list[int] = []
    """The rounds in which they moved."""


class Move(BaseModel):
    panelist: str
    title: str
    item: str
    text: str
    round: int
    before: str
    after: str
    panel: str
    """The median, or the leading option, of the round before."""
    reason: str | None


class _Pair(NamedTuple):
    seat: Seat
    round: int
    column: Column
    row: int
    before: float
    panel: float | None

    @property
    def after(self) -> float:
        return float(self.column.values[self.row])

    @property
    def size(self) -> float:
        """The move's size, from 0 to 1. A quantity has no scale, so its size is relative."""
        item, moved = self.column.item, abs(self.after - self.before)
        if item.kind == "choice" or not moved:
            return float(moved > 0)
        if item.kind == "quantity":
            return min(moved / max(abs(self.before), abs(self.after)), 1)
        return moved / (item.scale.high - item.scale.low if item.scale else 1)

    @property
    def is_towards(self) -> bool:
        if self.panel is None or self.column.item.kind == "choice":
            return self.after == self.panel != self.before
        return abs(self.after - self.panel) < abs(self.before - self.panel)


def movement(run: Run, tables: dict[int, Table]) -> tuple[list[Mover], list[Move]]:
    """Return how everyone moved, and the personas' largest moves."""
    if not tables:
        return _in_words(run), []
    by_seat: dict[str | None, list[_Pair]] = defaultdict(list)
    for pair in _pairs(run, tables):
        by_seat[pair.seat.id if pair.seat.kind == "model" else None].append(pair)
    movers = []
    for id, pairs in by_seat.items():
        moves = [pair for pair in pairs if pair.after != pair.before]
        movers.append(
            Mover(
                panelist=id,
                title=pairs[0].seat.title if id else PEOPLE,
                paired=len(pairs),
                moved=len(moves),
                towards=sum(pair.is_towards for pair in moves),
                distance=round(sum(pair.size for pair in moves) / len(pairs), 4),
                rounds=sorted({pair.round for pair in moves}),
            )
        )
    personas = (pair for id, pairs in by_seat.items() if id for pair in pairs if pair.size)
    return movers, [_move(pair) for pair in nlargest(_LARGEST, personas, key=lambda p: p.size)]


def _pairs(run: Run, tables: dict[int, Table]) -> Iterator[_Pair]:
    for before, after in pairwise(tables.values()) if run.paired else []:
        rows = {seat.id: row for row, seat in enumerate(before.sheet.seats)}
        for id, past, column in asked_twice(before.sheet, after.sheet):
            if column.item.kind not in MEASURED:
                continue
            last = pool(past.item, before.items[id])
            panel = column.item.options.index(last.leading) if last.leading else last.median
            for row in np.flatnonzero(column.status == ANSWERED).tolist():
                seat = after.sheet.seats[row]
                if seat.id in rows and past.status[rows[seat.id]] == ANSWERED:
                    own = float(past.values[rows[seat.id]])
                    yield _Pair(seat, after.sheet.number, column, row, own, panel)


def _move(pair: _Pair) -> Move:
    item = pair.column.item

    def worded(value: float | None) -> str:
        if item.kind == "choice":
            return "a tie" if value is None else given(item.options[int(value)], item)
        return amount(value, item.kind)

    return Move(
        panelist=pair.seat.id,
        title=pair.seat.title,
        item=item.id,
        text=label(item),
        round=pair.round,
        before=worded(pair.before),
        after=worded(pair.after),
        panel=worded(pair.panel),
        reason=pair.column.texts.get(pair.row),
    )


def _in_words(run: Run) -> list[Mover]:
    """Count the moves that personas report in words: a revised view, or a concession."""
    movers = []
    for seat in (seat for seat in run.seats.values() if seat.kind == "model"):
        moved: dict[int, bool] = {}
        distances = []
        for each in run.closed_rounds:
            answer = each.given(seat.id)
            if answer and (answer.revised is not None or (each.speakers and each.number > 1)):
                moved[each.number] = bool(answer.revised) or answer.move == "concede"
            position = each.convergence.panelists.get(seat.id) if each.convergence else None
            if position and position.movement is not None:
                distances.append(position.movement)
        if moved:
            movers.append(
                Mover(
                    panelist=seat.id,
                    title=seat.title,
                    paired=len(moved),
                    moved=sum(moved.values()),
                    distance=round(fmean(distances), 4) if distances else None,
                    rounds=[number for number, did in moved.items() if did],
                )
            )
    return movers
