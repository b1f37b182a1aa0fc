"""Leave out the rows that are nobody's answers."""

import re
from statistics import fmean

from tholos.errors import InputError
from tholos.surveys.cells import UNREADABLE, Cells, plain
from tholos.surveys.headers import NO_HEADER
from tholos.surveys.privacy import is_address
from tholos.surveys.roles import IDS, role_of, spaced
from tholos.surveys.table import Table, rows_named

_SUMMARY = re.compile(
    r"(min|max)(imum)?|range|count|(percent |pct )(dis)?agree(ment|d)?|grand total|overall mean"
)
_PERSON_TOO = ("min", "max", "sd", "cv", "n", "df")  # These are also names and initials.
_QUALTRICS_TESTS = ("1", "2", "8", "9", "Survey Preview", "Survey Test", "Spam")


def check_header(table: Table, cells: Cells) -> None:
    """Refuse a header that is somebody's answers, which would put their name in the report."""
    columns, labels = table.columns, set(map(plain, cells.flags.labels))
    addresses = any(is_address(c.header) and is_address(c.cells[0]) for c in columns)
    worded = [c for c in columns if re.search(r"[^\W\d]", c.header) and cells.on_scale([c.header])]
    answers = [c for c in worded if plain(c.header) in labels or c.header in c.cells]
    if addresses or (answers and 2 * len(worded) >= len(columns)):
        raise InputError(f"{table}, above row {table.rows[0]}: {NO_HEADER}")


def drop_other_rows(table: Table, cells: Cells) -> None:
    end = len(table.rows)
    while end > 1 and len(table.columns) > 1 and _is_footnote(table, end - 1, cells):
        end -= 1
    table.drop(range(end, len(table.rows)), "text below the table")
    if not all(column.header.isdecimal() for column in table.columns):
        again = (n for n in range(end) if all(c.cells[n] == c.header for c in table.columns))
        table.drop(again, "the header, repeated")
    table.drop(_summaries(table), "totals and averages")
    if _ends_in_means(table, cells):
        table.drop([len(table.rows) - 1], "a last row that holds each column's mean")
    if table.tool == "Qualtrics" and (status := table.find("Status")):
        tests = (n for n, cell in enumerate(status.cells) if cell in _QUALTRICS_TESTS)
        table.drop(tests, "previews and spam")


def blank_unanswered(table: Table, cells: Cells) -> None:
    """Blank the -99 that Qualtrics can write for a question that was seen and not answered."""
    if table.tool != "Qualtrics" or "-99" in cells.flags.unable:
        return
    scale = cells.flags.scale
    if scale and scale.low <= -99:
        return
    for column in table.columns:
        if "-99" in column.cells:
            column.cells = ["" if cell == "-99" else cell for cell in column.cells]
            table.notes.append("Read -99 as no answer.")


def _is_footnote(table: Table, row: int, cells: Cells) -> bool:
    first, *others = table.columns
    text = first.cells[row]
    if any(column.cells[row] for column in others):
        return False
    if cells[text].value not in UNREADABLE and cells.on_scale(first.cells[:row]) and not first.role:
        return False  # Someone answered only the first item.
    words = 4 if first.role in IDS else 2  # A name alone is a panelist who gave no answer.
    return text.startswith(("#", "```", "---")) or ": " in text or len(text.split()) >= words


def _summaries(table: Table) -> list[int]:
    names = table.columns[0].cells
    words = {name: spaced(name.replace("%", " percent ")) for name in set(names)}
    like = {n for n, w in words.items() if role_of(n) == "statistic" or _SUMMARY.fullmatch(w)}
    doubtful = {name for name in like if words[name] in _PERSON_TOO}
    end = len(names)
    while end and names[end - 1] in like:
        end -= 1
    if len(set(names[end:])) < 2:  # "Max" is a statistic only beside another statistic.
        end = len(names)
        if names and names[-1] in doubtful and len(names[-1]) > 1:
            table.warnings.append(
                f"Kept {rows_named(table.rows[-1:])} as a panelist. If it is a statistic, "
                "remove it."
            )
    sure = like - doubtful
    return [row for row, name in enumerate(names) if row >= end or name in sure]


def _ends_in_means(table: Table, cells: Cells) -> bool:
    """Whether the last row holds unlabelled means: after a blank row, or alone with decimals."""
    if len(table.rows) < 3 or any(c.role in IDS and c.cells[-1] for c in table.columns):
        return False
    matches, stands_apart = 0, table.rows[-1] > table.rows[-2] + 1 == table.rows[-3] + 2
    varied = False
    for column in table.columns:
        last = cells[column.cells[-1]].value
        if not isinstance(last, float):
            if column.cells[-1]:
                return False
            continue
        above = cells.numbers_in(column.cells[:-1])
        if not above or abs(fmean(above) - last) > 0.051 or cells.flags.kind != "rating":
            return False
        matches += 1
        varied |= len(set(above)) > 1
        stands_apart |= not last.is_integer() and all(value.is_integer() for value in above)
    return matches > 1 and varied and stands_apart
