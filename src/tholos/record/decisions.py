"""The events of a screening. Like all events, they are stored and exported."""

from typing import Literal, NamedTuple

from tholos.record.entries import Entry
from tholos.references.record import Record

Verdict = Literal["relevant", "irrelevant", "contested"]
Choice = Literal["include", "exclude", "unsure"]
OWNER = ""
"""In place of a screener's id."""


class Source(Entry):
    name: str
    format: str
    records: int


class Merge(Entry):
    id: str
    into: str
    reason: str


class Rating(NamedTuple):
    score: float
    verdict: Verdict
    reason: str


class RecordsAdded(Entry):
    """A part of a search, before any merging. Parts keep a large search's memory flat."""

    type: Literal["records_added"] = "records_added"
    records: list[Record]


class SearchAdded(Entry):
    """It follows its records, in the same transaction."""

    type: Literal["search_added"] = "search_added"
    sources: list[Source]
    columns: list[str]
    merges: list[Merge]


class Unmerged(Entry):
    type: Literal["unmerged"] = "unmerged"
    record: str


class Labelled(Entry):
    """The examples that the user brought."""

    type: Literal["labelled"] = "labelled"
    labels: dict[str, bool]
    outside: list[tuple[Record, bool]] = []
    """Those that are not in the collection, and only teach."""


class Rated(Entry):
    """What the retrieval experts and their monitor made of the records, best first."""

    type: Literal["rated"] = "rated"
    method: str
    ratings: dict[str, Rating]


class Judged(Entry):
    """One language-model expert's view of one record."""

    type: Literal["judged"] = "judged"
    record: str
    panelist: str
    choice: Choice
    reason: str
    quote: str
    """A sentence of the record."""
    read_whole: bool = True
    advisory: bool = False
    """The model is too small to settle a record."""


class Screened(Entry):
    """A person's decision. No choice takes it back."""

    type: Literal["screened"] = "screened"
    record: str
    by: str = OWNER
    choice: Choice | None
    reason: str = ""
    note: str = ""
    offered: bool = True
    """False where the person picked the record, which tells the stopping rule nothing."""


class Paired(Entry):
    """Two people are invited to screen, each blind to the other. Who they are is not logged."""

    type: Literal["paired"] = "paired"
    screeners: tuple[str, str] = ("s1", "s2")


ScreeningEvent = (
    RecordsAdded | SearchAdded | Unmerged | Labelled | Rated | Judged | Screened | Paired
)
