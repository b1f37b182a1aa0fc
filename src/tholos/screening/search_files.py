"""Gather records from exports and documents, and write them as one file."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from tholos.documents.tables import Tidy, write_csv
from tholos.errors import InputError
from tholos.files.disk import PathLike
from tholos.files.inputs import check_not_among, paths_in
from tholos.references import ris
from tholos.references.collection import Records, collect
from tholos.references.formats import files_in, is_readable_kind, read_file
from tholos.references.record import Export, Record
from tholos.text.plain import count, some

MOST_RECORDS = 1_000_000
_MOST_FAULTS = 10

_Found = list[tuple[Path, Path | None]]
"""Each file, with the folder that the user named, if the file was found in one."""


def records(
    *files: PathLike | Iterable[PathLike],
    output: PathLike | None = None,
    keep_duplicates: bool = False,
    keep_apart: str | Iterable[str] = (),
    encoding: str | None = None,
) -> Records:
    """Read literature exports, tables and folders of documents, and merge the duplicates.

    `output` is a .csv or .ris file. `keep_apart` holds the ids of records to leave unmerged.
    """
    found, skipped = _find(paths_in(*files))
    target = None if output is None else Path(output).expanduser()
    if target:
        check_output(target, [path for path, _ in found], (".csv", ".ris"))
    apart = {keep_apart} if isinstance(keep_apart, str) else set(keep_apart)
    result = collect(_read(found, encoding), keep_duplicates, apart)
    if target and target.suffix.lower() == ".ris":
        ris.write(target, result.records)
    elif target:
        rows = ([row.get(n, "") for n in result.columns] for row in map(Record.row, result.records))
        write_csv(target, Tidy(result.columns, rows))
    if not skipped:
        return result
    note = f"Left out {count(len(skipped), 'file')}, neither export nor document: {some(skipped)}."
    return replace(result, warnings=[*result.warnings, note])


def read_exports(paths: Sequence[Path], encoding: str | None) -> list[tuple[str, Export]]:
    """Read exports for a stored screening. Its warnings are logged, so they name no folder."""
    exports = []
    for path, export in _read(_find(paths)[0], encoding):
        warnings = [text.replace(path, Path(path).name) for text in export.warnings]
        exports.append((path, export._replace(warnings=warnings)))
    return exports


def _find(paths: Sequence[Path]) -> tuple[_Found, list[str]]:
    if not paths:
        raise InputError("Give at least one file or folder.")
    found: _Found = []
    skipped = []
    for path in paths:
        if not os.path.isdir(path):  # noqa: PTH112 (this never raises)
            found.append((path, None))
            continue
        readable = {file: is_readable_kind(file) for file in files_in(path)}
        if not any(readable.values()):
            raise InputError(f"{path} holds no exports or documents. Check the path.")
        found += [(file, path) for file in readable if readable[file]]
        skipped += [str(file) for file in readable if not readable[file]]
    return found, skipped


def check_output(target: Path, inputs: Sequence[Path], suffixes: Sequence[str]) -> None:
    if target.suffix.lower() not in suffixes:
        raise InputError(f"Cannot write {target}: its name must end in {' or '.join(suffixes)}.")
    check_not_among(target, inputs)


def _read(found: _Found, encoding: str | None) -> list[tuple[str, Export]]:
    """Read every file. Reading goes on after a fault, so that one error can name several."""
    exports, total = [], 0
    faults: dict[str, None] = {}
    for path, folder in found:
        try:
            export = read_file(path, folder, encoding)
        except InputError as fault:
            faults[str(fault)] = None
            if len(faults) == _MOST_FAULTS:
                break
            continue
        exports.append((str(path), export))
        if (total := total + len(export.entries)) > MOST_RECORDS:
            raise InputError(f"{path} passes the limit of {MOST_RECORDS:,} records in all.")
    if faults:
        raise InputError("\n".join(faults))
    return exports
