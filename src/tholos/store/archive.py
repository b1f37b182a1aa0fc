"""A run's log as JSON Lines: a header, then one event a line.

The header counts the events, so a file that was cut short is refused, not half imported.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from tholos.errors import InputError
from tholos.files.disk import read_text, replacing
from tholos.runs.events import FORMAT, TaggedEvent
from tholos.store import log
from tholos.store.database import Database
from tholos.store.portable import portable
from tholos.text.plain import clip

MAX_MEGABYTES = 1000


class _Header(BaseModel):
    tholos: Literal["log"]
    format: int
    run: Annotated[str, Field(pattern=r"^[0-9a-f]{10}$")]
    events: Annotated[int, Field(ge=1)]


class _Line(BaseModel):
    seq: int
    at: AwareDatetime
    event: TaggedEvent


def write_log(database: Database, id: str, path: Path) -> None:
    with (
        database.reading() as connection,
        replacing(path) as scratch,
        scratch.open("w", encoding="utf-8", newline="\n") as file,
    ):
        count = log.run_row(connection, id).last_seq
        print(
            _Header(tholos="log", format=FORMAT, run=id, events=count).model_dump_json(), file=file
        )
        for seq, (at, event) in enumerate(portable(log.read(connection, id)), 1):
            print(f'{{"seq":{seq},"at":"{at}","event":{event.model_dump_json()}}}', file=file)


def read_log(path: Path) -> tuple[str, list[log.Logged]]:
    """Return the id and the events of the run in an exported file."""
    lines = _numbered_lines(read_text(path, max_megabytes=MAX_MEGABYTES))
    number, text = next(lines, (1, ""))
    try:
        header = _Header.model_validate_json(text)
    except ValidationError:
        raise InputError(
            f"{path}, line {number}: this is not a Tholos log. "
            "Make one with `tholos export RUN -o FILE.jsonl`."
        ) from None
    if header.format > FORMAT:
        raise InputError(f"{path} was written by a newer release. Upgrade Tholos to import it.")
    logged = [_read_line(path, seq, *line) for seq, line in enumerate(lines, 1)]
    if len(logged) != header.events:
        raise InputError(
            f"{path} should hold {header.events} events but has {len(logged)}. Export it again."
        )
    return header.run, logged


def _numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    # Not splitlines(), which also breaks at separators that JSON allows inside a string.
    return ((number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip())


def _read_line(path: Path, seq: int, number: int, text: str) -> log.Logged:
    try:
        line = _Line.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        problem = clip(f"{'.'.join(map(str, first['loc']))} {first['msg']}", 200)
    else:
        if line.seq == seq:
            return log.Logged(line.at.isoformat(timespec="milliseconds"), line.event)
        problem = f"event {seq} was expected, not {line.seq}"
    raise InputError(f"{path}, line {number}: the log is damaged ({problem}). Export it again.")
