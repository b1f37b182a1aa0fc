"""Read a sweep's questions: a sheet, JSON Lines, or a YAML list. Other fields are left alone."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from tholos.errors import InputError
from tholos.files.disk import read_text
from tholos.files.tables import MAX_MEGABYTES
from tholos.study.sheet import listed, read_rows
from tholos.study.source import Place, read_yaml
from tholos.sweeps.known_answers import kind_of
from tholos.text.plain import fingerprint

_OTHER_ANSWERS = (
    "truth",
    "ground truth",
    "true value",
    "outcome",
    "resolution",
    "known",
    "correct",
)
_FIELDS = {
    "question": ("question", "questions", "question text", "text", "statement", "prompt"),
    "answer": ("answer", "answers", "known answer", "correct answer", *_OTHER_ANSWERS),
    "id": ("id", "question id"),
    "kind": ("kind", "type"),
    "context": ("context", "background"),
    "options": ("options", "choices"),
    "unit": ("unit", "units"),
    "scale": ("scale",),
}
_IMPLIED = {"options": "choice", "scale": "rating", "unit": "quantity"}


class Entry(NamedTuple):
    where: str
    fields: dict[str, Any]


def read_questions(path: Path) -> list[Entry]:
    if path.suffix.lower() in (".jsonl", ".ndjson"):
        entries = list(_json_lines(path))
    elif path.suffix.lower() in (".yaml", ".yml", ".json"):
        entries = _yaml(path)
    else:
        rows = read_rows(path, _FIELDS, needed="question")
        entries = [Entry(f"{path}, row {number}", row) for number, row in rows.items()]
        for where, fields in entries:
            if "question" not in fields:
                raise InputError(f"{where}: has no question. Write it, or remove the row.")
    if not entries:
        raise InputError(f"{path} has no questions. Add one a row, or one a line.")
    return entries


def listed_questions(given: list[Any], place: Place) -> list[Entry]:
    return [_entry(place.line([at]), each) for at, each in enumerate(given)]


def with_kinds(entries: list[Entry]) -> list[Entry]:
    """Give each question a kind, from its options or the answers, for a study that names none."""
    plain = [e.fields for e in entries if not e.fields.keys() & {"kind", *_IMPLIED}]
    shared = kind_of([fields["answer"] for fields in plain if "answer" in fields])

    def kind(fields: dict[str, Any]) -> str:
        return next((kind for name, kind in _IMPLIED.items() if name in fields), shared)

    return [Entry(where, {"kind": kind(fields), **fields}) for where, fields in entries]


def _yaml(path: Path) -> list[Entry]:
    documents = read_yaml(path)
    place = Place(path, documents[0] if documents else [])
    given = place.document
    if isinstance(given, dict) and "questions" in given:
        given, place = given["questions"], place.within("questions")
    if len(documents) > 1 or not isinstance(given, list):
        raise InputError(f"{place.line()}: must be one list, with a dash before each question.")
    return listed_questions(given, place)


def _json_lines(path: Path) -> Iterator[Entry]:
    for number, line in enumerate(read_text(path, max_megabytes=MAX_MEGABYTES).split("\n"), 1):
        where = f"{path}, line {number}"
        # Lines that were cut from a JSON array, or pasted with a code fence, are as plain.
        line = line.strip().lstrip("\ufeff").removesuffix(",")
        if line in ("", "[", "]") or line.startswith(("#", "//", "```")):
            continue
        try:
            given = json.loads(line, strict=False)
        except (ValueError, RecursionError):
            raise InputError(
                f'{where}: is not JSON. Write each on one line, as {{"question": "Will it rain?"}}.'
            ) from None
        yield _entry(where, given)


def _entry(where: str, given: Any) -> Entry:
    if isinstance(given, str):
        return Entry(where, {"question": given})
    named = given.items() if isinstance(given, Mapping) else ()
    written = {fingerprint(str(key).replace("_", " ")): value for key, value in named}
    fields: dict[str, Any] = {}
    for name, spellings in _FIELDS.items():
        if found := [written[each] for each in spellings if written.get(each) not in (None, "")]:
            fields[name] = found[0]
    if "question" not in fields:
        raise InputError(
            f"{where}: must be a question, or fields with `question` among them. Put a question in "
            "quotes if it holds a colon."
        )
    if isinstance(fields.get("kind"), str):
        fields["kind"] = fields["kind"].strip().lower()
    if isinstance(fields.get("options"), str):
        fields["options"] = listed(fields["options"])
    return Entry(where, fields)
