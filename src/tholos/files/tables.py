"""Read CSV, TSV and spreadsheet files as rows of text.

A blank row stays, so that a row's number is the one that a spreadsheet shows. Rows may differ in
length, and cells have no space around them.
"""

import csv
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tholos.errors import InputError
from tholos.files.encodings import NAME_IT, decode, log_guess

MAX_MEGABYTES = 100
MAX_CELLS = 20_000_000
SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

_MAX_UNPACKED_MEGABYTES = 500
# On a tie the earlier wins: commas also occur in prose and in decimals.
_SEPARATORS = "\t;|,"

Rows = list[list[str]]


class Grid(NamedTuple):
    rows: Rows
    sheet: str | None = None
    guessed_encoding: str | None = None
    error_cells: int = 0
    """Cells such as #DIV/0! anywhere in an .xlsx workbook. They read as blank."""


def read_grids(
    path: Path,
    *,
    encoding: str | None = None,
    sheets: Sequence[str] = (),
    fix: str = NAME_IT,
    warn: bool = False,
) -> list[Grid]:
    """Return a text file's one grid, or a workbook's named sheets, or all that hold anything.

    `fix` is the advice on encodings, and `warn` reports a guessed one on standard error.
    """
    data = _bytes(path)
    if data.startswith(WORKBOOK_MARKS):
        return _workbook(path, data, sheets)
    text, guessed = decode(path, data, encoding, fix)
    if warn:
        log_guess(path, guessed, text, fix)
    return [Grid(split_rows(path, text), guessed_encoding=guessed)]


def column_letters(index: int) -> str:
    """A spreadsheet's name for the column, counted from 0."""
    rest, last = divmod(index, 26)
    return (column_letters(rest - 1) if rest else "") + chr(ord("A") + last)


def _bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_MEGABYTES * 1_000_000:
            raise InputError(f"{path} is over the limit of {MAX_MEGABYTES} MB for a table.")
        if not path.is_file():
            raise InputError(f"{path} is not a file. Give a CSV, TSV or Excel file.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def split_rows(path: Path, text: str) -> Rows:
    csv.field_size_limit(MAX_MEGABYTES * 1_000_000)
    if text.startswith("```"):  # A table that was copied from a chat keeps its code fence.
        text = re.sub(r"\A```\w*|\n```\s*\Z", "", text)
    if declared := re.match(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _separator(text[:200_000])
    if text.count(separator) + text.count("\n") > MAX_CELLS:
        raise InputError(f"{path} is over the limit of {MAX_CELLS:,} cells.")
    rows: Rows = []
    lines: list[str] = []
    for row in _reader(_recording(io.StringIO(text, newline=None), lines), separator):
        # A stray quote is harmless, unless it swallows the lines after it.
        if len(lines) > 1 and _is_runaway(lines, separator):
            raise InputError(
                f"{path}, row {len(rows) + 1}: a quotation mark opens a cell and does not close "
                "it. Close or remove it."
            )
        rows.append([cell.strip() for cell in row])
        lines.clear()
    return rows


def _is_runaway(lines: list[str], separator: str) -> bool:
    """Whether the lines that were read as one row are several."""
    padding = re.compile(rf'(?<=") +(?={re.escape(separator)}|$)')
    try:
        row = next(_reader((padding.sub("", line) for line in lines), separator, strict=True))
    except csv.Error:
        return True
    # Tab-separated files often escape nothing, so a later stray quote may close the cell.
    is_tabbed = separator == "\t" and len(row) > 1
    return is_tabbed and all(line.count("\t") == len(row) - 1 for line in lines)


def _recording(lines: Iterable[str], seen: list[str]) -> Iterator[str]:
    for line in lines:
        seen.append(line)
        yield line


def _reader(lines: Iterable[str], separator: str, *, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _separator(sample: str) -> str:
    """Guess the separator. csv.Sniffer fails on title rows, and CleverCSV splits up prose."""

    def fit(separator: str) -> float:
        rows = islice(_reader(io.StringIO(sample, newline=None), separator), 100)
        widths = [len(row) for row in rows if any(row)]
        split = Counter(width for width in widths if width > 1)
        # In a list of sentences, the first line has no separator and the others have it as prose.
        prose = sample.count(separator) == sample.count(f"{separator} ")
        if not split or (widths[0] == 1 and (prose or split.total() < len(widths) / 3)):
            return 0
        return (split.total() + max(split.values())) / len(widths)

    best = max(_SEPARATORS, key=fit)
    return best if fit(best) else "\x1f"  # No text holds \x1f, so it gives one column.


def _workbook(path: Path, data: bytes, sheets: Sequence[str]) -> list[Grid]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        errors = 0
        if data.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                _check_size(path, archive)
                parts = (name for name in archive.namelist() if name.startswith("xl/worksheets/"))
                errors = sum(archive.read(name).count(b' t="e"') for name in parts)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [_sheet_named(path, book.sheet_names, name) for name in sheets]
        grids = []
        for name in names or book.sheet_names:
            cells = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
            grids.append(Grid([[_text(cell) for cell in row] for row in cells], name, None, errors))
    except (CalamineError, zipfile.BadZipFile, zlib.error):
        raise InputError(
            f"{path} cannot be read as a workbook. If it is a zip archive, unpack it; if it has a "
            "password, save a copy without one."
        ) from None
    if sheets:
        return grids
    return [grid for grid in grids if grid.rows] or [Grid([])]


def _check_size(path: Path, archive: zipfile.ZipFile) -> None:
    """Refuse a workbook that unpacks to gigabytes, or where one far cell makes billions."""
    if sum(part.file_size for part in archive.infolist()) > _MAX_UNPACKED_MEGABYTES * 1_000_000:
        raise InputError(
            f"{path} unpacks to over {_MAX_UNPACKED_MEGABYTES} MB. Save the sheet as CSV."
        )
    for part in archive.infolist():
        with archive.open(part) as file:
            span = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', file.read(4000))
        if span:
            width = sum((c - 64) * 26**n for n, c in enumerate(reversed(span[1])))
            if width * int(span[2]) > MAX_CELLS:
                raise InputError(
                    f"{path} has a sheet over the limit of {MAX_CELLS:,} cells. Delete the "
                    f"unused rows and columns up to {span[1].decode()}{span[2].decode()}."
                )


def _sheet_named(path: Path, names: list[str], wanted: str) -> str:
    for name in names:
        if name.strip().casefold() == wanted.strip().casefold():
            return name
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise InputError(f"{path} has no sheet '{wanted}'. Its sheets: {', '.join(names)}.")


def _text(cell: object) -> str:
    # Whole numbers arrive as floats, and a spreadsheet keeps 15 digits.
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell).strip()
