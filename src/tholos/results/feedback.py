"""What a panelist may be shown of an item's last round: never who said what."""

from dataclasses import dataclass

import numpy as np

from tholos.record.run import Run
from tholos.results.anonymous import anonymous
from tholos.results.items import ItemResult, Summary
from tholos.results.rounds import Table
from tholos.results.sheets import ANSWERED, Column
from tholos.text.plain import fingerprint, one_line

SMALLEST_GROUP = 3


@dataclass
class ItemFeedback:
    summary: ItemResult
    groups: dict[str, Summary]
    """Only those that leave everyone anonymous."""
    sides: dict[str, list[tuple[int, str]]]
    """Each side's anonymous reasons with their rows, shuffled."""

    def reasons(self, reader_row: int, per_side: int) -> list[tuple[str, str]]:
        """Other people's reasons from each side. Readers start at different places."""
        return [(side, text) for side, _, text in self.reasons_with_rows(reader_row, per_side)]

    def reasons_with_rows(self, reader_row: int, per_side: int) -> list[tuple[str, int, str]]:
        chosen = []
        for side, reasons in self.sides.items():
            turns = range(reader_row, reader_row + min(per_side + 1, len(reasons)))
            window = [reasons[turn % len(reasons)] for turn in turns]
            chosen += [(side, row, text) for row, text in window if row != reader_row][:per_side]
        return chosen


def item_feedback(run: Run, table: Table, item_id: str) -> ItemFeedback:
    column, summary = table.sheet.columns[item_id], table.items[item_id]
    rows = sorted(column.texts)
    run.random("reasons", table.sheet.number, item_id).shuffle(rows)
    sides: dict[str, list[tuple[int, str]]] = {}
    seen, round = {""}, run.rounds[table.sheet.number - 1]
    rewritten = run.fieldwork.plan_of(round.number + 1).rewritten
    for row in rows:
        seat = table.sheet.seats[row]
        text, answer = anonymous(seat, column.texts[row]), round.answer(seat.id, item_id)
        text = rewritten.get(answer.id, text) if answer else text
        if column.status[row] == ANSWERED and (wording := fingerprint(text)) not in seen:
            seen.add(wording)
            sides.setdefault(_side(column, summary, row), []).append((row, one_line(text)))
    return ItemFeedback(summary, _anonymous_groups(summary), dict(sorted(sides.items())))


def _side(column: Column, summary: Summary, row: int) -> str:
    item = column.item
    if item.kind == "open":
        return "Said"
    if item.kind == "choice":
        return f"For {column.value(row)}"
    if column.ranks is not None:
        return f"For {item.options[int(np.argmin(column.ranks[row]))]} first"
    value, median = column.values[row], summary.median
    if item.scale and summary.agree and summary.disagree:  # both ends are held
        median = item.scale.middle
    return "Middle" if value == median else "Higher" if value > median else "Lower"


def _anonymous_groups(summary: ItemResult) -> dict[str, Summary]:
    shown = {name: group for name, group in summary.groups.items() if group.n >= SMALLEST_GROUP}
    # The total less the groups shown would give away a small remainder.
    if shown and 0 < summary.n - sum(group.n for group in shown.values()) < SMALLEST_GROUP:
        del shown[min(shown, key=lambda name: shown[name].n)]
    return shown
