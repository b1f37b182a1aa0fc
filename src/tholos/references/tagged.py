"""Split text of the form "tag, value" into records, for RIS, MEDLINE and Web of Science.

A record ends at its closing tag or where the next one opens, so a missing tag loses nothing.
"""

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from tholos.references.record import SEPARATOR
from tholos.text.plain import some

Tags = dict[str, list[str]]

_MOST_BETWEEN = 8
"""The most lines expected between records. Vendors put a number, links or the search there."""
_SEARCH_NOTE = re.compile(r"\A\s*Database:|\n\s*\n.*\S|\n<?\d+[.>]\s*\Z")
"""Ovid's note names the database, goes on after a blank line, or ends in a record's number."""


class Dialect(NamedTuple):
    line: re.Pattern[str]
    """Matches a line's tag, as its last group, and all else that precedes the value."""
    opening: Collection[str]
    """Tags that a record has only once, and most often first."""
    closing: str | None = None
    titles: Collection[str] = ()
    """Tags that come again, after others, only where two records have run together."""
    lists: Collection[str] = ()
    """Tags under which a further line is a further value, and not a wrapped one."""


def split(path: Path, text: str, dialect: Dialect, warnings: list[str]) -> Iterator[Tags]:
    lines: dict[str, list[list[str]]] = {}
    tag, start, unclosed = "", 0, []
    strays: dict[int, list[int]] = {}
    retitled = []
    for number, line in enumerate(text.split("\n"), 1):
        if not (found := dialect.line.match(line)):
            if lines and tag in dialect.lists and not line.startswith("\t"):
                lines[tag].append([line])
            elif lines:
                lines[tag][-1].append(line)
            elif line.strip():
                strays.setdefault(start, []).append(number)
            continue
        before, tag = tag, found[found.lastindex or 0]
        if tag in dialect.opening and _is_search_note(lines, dialect):
            lines = {}
        if lines and (tag == dialect.closing or (tag in dialect.opening and tag in lines)):
            if dialect.closing not in (tag, None):
                unclosed.append(start)
            yield _joined(lines)
            lines = {}
        if tag in dialect.titles and tag in lines and tag != before:
            retitled.append(f"{number}")
        if tag != dialect.closing:
            start = start if lines else number
            lines.setdefault(tag, []).append([line[found.end() :]])
    if _is_search_note(lines, dialect):
        lines = {}
    if lines:
        yield _joined(lines)
        if dialect.closing:
            unclosed.append(start)
    if unclosed:
        more = f", nor have {len(unclosed) - 1:,} more" if len(unclosed) > 1 else ""
        warnings.append(
            f"{path}, line {unclosed[0]}: the record has no closing {dialect.closing}{more}. "
            "All were kept, but check that the file is whole."
        )
    if retitled:
        warnings.append(
            f"{path}, line {some(retitled)}: a record has a second title. If another record "
            f"begins there, put a line {dialect.closing} before it."
        )
    if len(gap := max(strays.values(), key=len, default=[])) > _MOST_BETWEEN:
        warnings.append(
            f"{path}, lines {gap[0]} to {gap[-1]} belong to no record, and were left out. If they "
            "are another export, give it as its own file."
        )


def _is_search_note(lines: dict[str, list[list[str]]], dialect: Dialect) -> bool:
    """Whether the lines are Ovid's note on the search, which has a tag but is no record."""
    if not dialect.closing or len(lines) != 1:
        return False
    ((tag, values),) = lines.items()
    if tag in (*dialect.opening, *dialect.titles, "AB", "N2"):
        return False
    return bool(_SEARCH_NOTE.search("\n".join(values[0])))


def flat(tags: Tags) -> dict[str, str]:
    return {
        tag: ("\n" if tag in ("AB", "N2") else SEPARATOR).join(values)
        for tag, values in tags.items()
    }


def _joined(lines: dict[str, list[list[str]]]) -> Tags:
    return {tag: list(filter(None, map(_unwrapped, values))) for tag, values in lines.items()}


def _unwrapped(lines: list[str]) -> str:
    """Join wrapped lines. A leading tab marks a true line break, as `ris.write` makes them."""
    parts = lines[:1]
    for line in lines[1:]:
        if line.startswith("\t"):
            parts.append(f"\n{line[1:]}")
        elif line.strip():
            parts[-1] = parts[-1].rstrip()
            parts.append(f" {line.strip()}")
    return "".join(parts).strip()
