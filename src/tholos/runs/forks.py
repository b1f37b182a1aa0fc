"""Where a fork leaves the run that it came from, and what an audit's forks found."""

from typing import Annotated, Literal

from pydantic import Field

from tholos.runs.entries import Entry, RoundNumber
from tholos.study.schema import Study

RunId = Annotated[str, Field(pattern=r"^[0-9a-f]{10}$")]
TrialKind = Literal["placebo", "control", "rerun", "vote"]
Readings = dict[str, dict[str, float | None]]
"""By item, then persona. None is "unable to score", and a failed call has no entry. A choice is
its option's place; an open answer is 1 where the view was revised, else 0."""


class Forked(Entry):
    """Follows the events that were copied from the parent, and sets the usage to zero."""

    type: Literal["forked"] = "forked"
    parent: RunId
    origin: RunId
    """The first ancestor, by which an erasure finds this fork even if others were deleted."""
    round: RoundNumber
    study: Study
    seed: int
    changes: list[str] = Field(default_factory=list)
    trial: TrialKind | None = None
    """The fork's part in the parent's audit, if it has one."""


class Trial(Entry):
    """What one of an audit's forks found. It is copied, so the audit outlives the fork."""

    kind: TrialKind
    run: RunId
    models: list[str]
    first: Readings
    """The fork's first round."""
    last: Readings = Field(default_factory=dict)
    """For a rerun: each item in the last round that asked it."""
    shown: Readings = Field(default_factory=dict)
    """For a placebo: what the invented majority held."""
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None


class Audited(Entry):
    """What an audit found. A later one replaces it, and only the audit's section reads it."""

    type: Literal["audited"] = "audited"
    trials: list[Trial]
    rounds: int
    """How many rounds the run had held when it was audited."""
    complete: bool
    """False where the budget ran out first."""
