"""A table with a row for each answer."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tholos.errors import InputError
from tholos.surveys.answers import Answers, Collected, check_size
from tholos.surveys.cells import Cells, Mark, plain
from tholos.surveys.columns import check_cells
from tholos.surveys.headers import split_code
from tholos.surveys.roles import BOUNDS, COMMENT, spaced
from tholos.surveys.roster import Roster, roster_of
from tholos.surveys.table import Column, NoRatings, Table, listed, rows_named
from tholos.text.plain import clip, count, one_line


class Layout(NamedTuple):
    item: Column
    value: Column
    bound: Column | None
    comment: Column | None
    code: Column | None


def read_long(
    table: Table, cells: Cells, item: Column, value: Column, code: Column | None
) -> list[Collected]:
    flags = cells.flags
    bound = table.require("--bound", flags.bound, NoRatings) if flags.bound else None
    others = [column for column in table.columns if column not in (item, value, bound, code)]
    worded = (c for c in others if not c.role and COMMENT.search(spaced(c.header)))
    comment = next(worded, None)
    layout = Layout(item, value, bound, comment, code)
    if pattern := flags.items:
        names = set(zip(item.cells, (code or item).cells, strict=True))
        unwanted = {both[0] for both in names if not any(map(pattern.search, both))}
        gone = (row for row, text in enumerate(item.cells) if text in unwanted)
        table.drop(gone, f"{count(len(unwanted), 'item')} not matching --items")
        if not table.rows:
            raise NoRatings(f"{table}: nothing in column {item} matches --items.")
    roster = roster_of(table, cells, [column for column in layout if column])
    if "" in item.cells:
        raise InputError(f"{table.at(item.cells.index(''), item)}: the item is blank. Fill it in.")
    check_cells(table, value, cells)
    roles = zip(("items", "values", "bounds", "comments", "item codes"), layout, strict=True)
    table.notes += [f"Took {what} from {column}." for what, column in roles if column]
    if unused := [column for column in others if column not in (*roster.columns, comment)]:
        table.notes.append(f"Left out: {listed(unused, 30)}.")
    bounds = _bounds(table, bound) if bound else ["best"] * len(table.rows)
    rounds = roster.rounds()
    for collected, rows in rounds:
        if not roster.id:
            _key_by_order(roster, rows, item, bounds)
        _collect(collected, roster, rows, layout, bounds, cells)
        collected.labels = cells.labels_in(value.cells)
    return [collected for collected, _ in rounds]


def _bounds(table: Table, column: Column) -> list[str]:
    known = {}
    for text in dict.fromkeys(column.cells):
        names = [name for name, words in BOUNDS.items() if words.search(spaced(text))]
        if len(names) != 1:
            raise InputError(
                f"{table.at(column.cells.index(text), column)}: '{clip(text, 60)}' does not say "
                "lower, best or upper. Rename it, remove its rows, or give another --bound."
            )
        known[text] = names[0]
    return [known[text] for text in column.cells]


def _key_by_order(roster: Roster, rows: Sequence[int], item: Column, bounds: list[str]) -> None:
    seen: Counter[tuple[str, str]] = Counter()
    for row in rows:
        seen[item.cells[row], bounds[row]] += 1
        roster.keys[row] = f"{roster.table}\n\n{seen[item.cells[row], bounds[row]]}"
    roster.table.warnings.append(
        "With no id column, each item's first answer is taken to be one panelist's, its second "
        "another's, and so on. Kendall's W and groups rest on that (see --id)."
    )


def _collect(
    collected: Collected,
    roster: Roster,
    rows: Sequence[int],
    layout: Layout,
    bounds: list[str],
    cells: Cells,
) -> None:
    table, keys = roster.table, roster.keys
    items: dict[str, Answers] = {}
    spellings: dict[str, Answers] = {}
    for text, row in {layout.item.cells[row]: row for row in rows}.items():
        code = layout.code.cells[row] if layout.code else split_code(one_line(text))[0]
        fresh = Answers(one_line(text), one_line(code))
        spellings[text] = items.setdefault(plain(text), fresh)
    panelists = len({keys[row] for row in rows})
    check_size(table, panelists, len(items), panelists * len(items))
    names = [spellings[layout.item.cells[row]].text for row in rows]
    for row in _without_repeats(roster, rows, names, layout, bounds, cells):
        key, answers = keys[row], spellings[layout.item.cells[row]]
        if key not in collected.people:
            roster.seat(collected, row)
        text = layout.value.cells[row]
        answers.add(key, text, cells[text].value, bounds[row])
        said = layout.comment.cells[row] if layout.comment else ""
        if cells[said].value is not Mark.BLANK and said not in answers.comments.get(key, ""):
            answers.comments[key] = f"{answers.comments.get(key, '')}\n{said}".lstrip()
    collected.items = list(items.values())


def _without_repeats(
    roster: Roster,
    rows: Sequence[int],
    items: list[str],
    layout: Layout,
    bounds: list[str],
    cells: Cells,
) -> Iterable[int]:
    table, keep = roster.table, cells.flags.repeats
    chosen: dict[tuple[str, str, str], int] = {}
    for row, item in zip(rows, items, strict=True):
        answer = roster.keys[row], item, bounds[row]
        first = chosen.setdefault(answer, row)
        if first != row and not keep:
            raise InputError(
                f"{table.at(row, roster.id or layout.item)}: this panelist also answered "
                f"'{clip(item, 60)}' in row {table.rows[first]}. Keep one with --repeats first or "
                "--repeats last. If the rows are different rounds, add --round COLUMN; if they "
                "are lower, best and upper values, --bound COLUMN."
            )
        if keep == "last":
            chosen[answer] = row
    if len(chosen) < len(rows):
        kept = set(chosen.values())
        dropped = rows_named([table.rows[row] for row in rows if row not in kept])
        table.warnings.append(f"Kept each panelist's {keep} answer, and left out {dropped}.")
    return chosen.values()
