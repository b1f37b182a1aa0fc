"""A document as data. Every string here is plain text, which each format escapes for itself."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple


@dataclass(frozen=True)
class Heading:
    text: str
    depth: int = 0
    """Below the level at which the blocks are placed."""


@dataclass(frozen=True)
class Paragraph:
    text: str
    tone: Literal["plain", "lead", "note", "quote", "speech", "todo", "verbatim"] = "plain"
    """`todo` is for the study's authors to supply. `speech` keeps a model's bold and lists."""
    label: str = ""
    """Bold, before the text."""


@dataclass(frozen=True)
class Bullet:
    text: str
    label: str = ""
    children: Sequence["Bullet"] = ()


@dataclass(frozen=True)
class Bullets:
    entries: Sequence[Bullet]


@dataclass(frozen=True)
class Grid:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    """A row of one cell heads the rows below it."""
    caption: str = ""
    words: Sequence[int] = ()
    """The columns, besides the first, that hold words and not numbers."""


class Mark(NamedTuple):
    """Placed from 0 to 1 across its line. A dot has no width."""

    shape: Literal["bar", "range", "dot"]
    start: float
    end: float
    colour: str
    text: str = ""


class Line(NamedTuple):
    """One with no marks heads the lines below it."""

    label: str
    marks: Sequence[Mark] = ()
    note: str = ""


@dataclass(frozen=True)
class Chart:
    """Its figures are always in a table too, so a format may leave it out."""

    caption: str
    lines: Sequence[Line]
    ticks: Sequence[tuple[float, str]]
    legend: Sequence[tuple[str, Mark]] = ()


class Stage(NamedTuple):
    title: str
    facts: Sequence[str]
    changes: Sequence[str] = ()
    """What left or joined on the way here from the stage before."""


@dataclass(frozen=True)
class Flow:
    caption: str
    stages: Sequence[Stage]


@dataclass(frozen=True)
class Group:
    """Blocks that a page sets apart or lays out in its own way. Other formats just list them."""

    look: Literal["conclusion", "trust", "section", "folded", "personas", "exchange", "passage"]
    blocks: Sequence["Block"]
    subject: Any = None
    """The round that an `exchange` shows, or the id of a `passage`."""


Block = Heading | Paragraph | Bullets | Grid | Chart | Flow | Group


@dataclass(frozen=True)
class Document:
    title: str
    kicker: str
    """Above the title."""
    byline: str
    blocks: Sequence[Block]


def bullets(texts: Sequence[str]) -> Bullets:
    return Bullets([Bullet(text) for text in texts])


def deeper(blocks: Sequence[Block], by: int = 1) -> list[Block]:
    """The blocks as a part of something else."""
    return [replace(b, depth=b.depth + by) if isinstance(b, Heading) else b for b in blocks]
