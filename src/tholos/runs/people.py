"""What people and their study's owner do, as events and as state. Nobody is named in either."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import AwareDatetime, Field

from tholos.runs.entries import Answer, Entry, Origin, RoundNumber
from tholos.study.items import Item

PROPOSAL = "+proposal"
"""The item id of an answer that proposes a new item. No real item's id begins with a plus."""


class Consented(Entry):
    type: Literal["consented"] = "consented"
    panelist: str
    background: list[Answer] = Field(default_factory=list)


class Submitted(Entry):
    """All of a person's answers in a round. A later one replaces it."""

    type: Literal["submitted"] = "submitted"
    round: RoundNumber
    panelist: str
    answers: list[Answer]
    finished: bool = True
    """False where the round closed on what they had saved."""


class Withdrew(Entry):
    """The person leaves, and their answers in a round that is still open do not count."""

    type: Literal["withdrew"] = "withdrew"
    panelist: str
    erased: Literal["identity", "answers"] | None = None


class ClosingSet(Entry):
    """When a round stops taking people's answers."""

    type: Literal["closing_set"] = "closing_set"
    round: RoundNumber
    deadline: AwareDatetime | None = None
    when_all_in: bool = True


class Collected(Entry):
    """A round takes no more answers from people. It closes once the models have answered too."""

    type: Literal["collected"] = "collected"
    round: RoundNumber
    by: Literal["owner", "deadline", "all_in"]
    quorum: int | None = None
    """None in a round of release 0.1.0, in which personas counted as people do."""


class Abandoned(Entry):
    """The open round never reached its quorum. Its answers stay in the log, and do not count."""

    type: Literal["abandoned"] = "abandoned"
    round: RoundNumber


class Planned(Entry):
    """The next round as the protocol proposes it, or as the owner has since edited it."""

    type: Literal["planned"] = "planned"
    round: RoundNumber
    items: list[Item] = Field(default_factory=list)
    origins: dict[str, Origin] = Field(default_factory=dict)
    message: str = ""
    """The owner's message, which is shown above the form."""
    rewritten: dict[str, str] = Field(default_factory=dict)
    """What the panel reads in place of a text, by an answer's id or a report's part. Blank
    withholds it."""
    reinvite: bool = True
    """Whether those who did not answer in the round before are asked again."""
    approved: bool = False


class Erased(Entry):
    """Takes the place of an event that an erasure removed, so later ones keep their numbers."""

    type: Literal["erased"] = "erased"


PeopleEvent = (
    Consented | Submitted | Withdrew | ClosingSet | Collected | Abandoned | Planned | Erased
)


@dataclass
class Fieldwork:
    background: dict[str, list[Answer]] = field(default_factory=dict)
    """The answers to the background questions of everyone who has consented, by panelist."""
    withdrawn: dict[str, Withdrew] = field(default_factory=dict)
    left_in: dict[str, int] = field(default_factory=dict)
    """For each person who withdrew, the first round that they took no part in."""
    left_midway: set[str] = field(default_factory=set)
    """The people who withdrew while that round was open."""
    finished: dict[int, set[str]] = field(default_factory=dict)
    """The people who submitted, by round. The fields below are by round too."""
    heard: dict[int, set[str]] = field(default_factory=dict)
    """All whose answers were logged, finished or not, though they may since have been erased."""
    closing: dict[int, ClosingSet] = field(default_factory=dict)
    collected: dict[int, Collected] = field(default_factory=dict)
    plans: dict[int, Planned] = field(default_factory=dict)

    def abandon(self, number: int) -> None:
        """Put the round's plan under review again, in case the study is extended."""
        self.finished.pop(number, None)
        self.plans[number] = self.plan_of(number).model_copy(update={"approved": False})

    def closing_of(self, number: int) -> ClosingSet:
        return self.closing.get(number) or ClosingSet(round=number)

    def plan_of(self, number: int) -> Planned:
        return self.plans.get(number) or Planned(round=number)
