"""A reviewer's decisions, as a table with a `label` column."""

from collections.abc import Iterator
from pathlib import Path

from tholos.errors import InputError
from tholos.files.tables import Rows, read_grids
from tholos.references.columns import describes_records, names_in
from tholos.references.reading import read_file
from tholos.references.record import Fields, Record, record_of
from tholos.references.tabular import HEADER_WITHIN, entries_under, place_of
from tholos.text.plain import clip

_MEANINGS = {
    **dict.fromkeys(["1", "1.0", "yes", "true", "include", "included", "relevant"], True),
    **dict.fromkeys(["y", "sí", "si"], True),
    **dict.fromkeys(["0", "0.0", "no", "false", "exclude", "excluded", "irrelevant"], False),
    "n": False,
}
_BLANKS = ("na", "nan", "n/a", "#n/a", "null")
"""As R, pandas and spreadsheets write an empty cell."""
_LABELLED_EXPORTS = (".jsonl", ".ndjson", ".ris")


def is_excluded(record: Record) -> bool:
    return _MEANINGS.get(_word(record).casefold()) is False


def label_of(record: Record, place: str) -> bool | None:
    """None where the label is blank. `place` tells the user where to look."""
    word = _word(record)
    if word and word.casefold() not in (*_MEANINGS, *_BLANKS):
        raise InputError(
            f"{place}: '{clip(word, 40)}' is not a label. Write 1 or 0, yes or no, or include or "
            "exclude; or leave it blank if undecided."
        )
    return _MEANINGS.get(word.casefold())


def read_labels(path: Path, encoding: str | None) -> Iterator[tuple[Record, bool]]:
    """The labelled rows. A row's id is empty where the file gives none."""
    is_export = path.suffix.lower() in _LABELLED_EXPORTS
    for place, entry in (_export_entries if is_export else _table_entries)(path, encoding):
        record = record_of(entry.get("id", ""), entry)
        if (label := label_of(record, place)) is not None:
            yield record, label


def _word(record: Record) -> str:
    return next((text for name, text in record.fields.items() if name.lower() == "label"), "")


def _export_entries(path: Path, encoding: str | None) -> Iterator[tuple[str, Fields]]:
    entries = read_file(path, None, encoding).entries
    if not any(name.lower() == "label" for entry in entries for name in entry):
        raise InputError(f"{path} has no field named label. If all are relevant, use --relevant.")
    return ((f"{path}, record {number}", entry) for number, entry in enumerate(entries, 1))


def _table_entries(path: Path, encoding: str | None) -> Iterator[tuple[str, Fields]]:
    headed = [
        (grid, start)
        for grid in read_grids(path, encoding=encoding)
        if (start := _header_row(grid.rows)) is not None
    ]
    if not headed:
        raise InputError(f"{path} has no column named label. Add one, with 1 or 0 in each row.")
    tables = [(grid, start) for grid, start in headed if _names_records(grid.rows[start])]
    if not tables:
        raise InputError(f"{path} does not say which records it labels. Add a column id or title.")
    for grid, start in tables:
        place = place_of(path, grid)
        for number, entry in entries_under(place, grid.rows, start):
            yield f"{place}, row {number}", entry


def _header_row(rows: Rows) -> int | None:
    found = [n for n, row in enumerate(rows[:HEADER_WITHIN]) if "label" in map(str.lower, row)]
    return max(found, key=lambda index: _names_records(rows[index]), default=None)


def _names_records(header: list[str]) -> bool:
    names = names_in(tuple(header))
    return "id" in names or describes_records(names)
