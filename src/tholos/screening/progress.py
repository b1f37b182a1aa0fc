"""How far one person's reading has come, and whether they may stop."""

from typing import NamedTuple

from tholos.runs.run import Run
from tholos.runs.screening.events import OWNER
from tholos.runs.screening.standings import automatic, unread


class Reading(NamedTuple):
    finds: list[bool]
    """Whether each decided record was included, in the order read."""
    unsure: int
    unread: int
    chance: float
    """The p-value of "the recall is not yet reached", among the records left to people."""
    may_stop: bool


def reading(run: Run, screener: str = OWNER) -> Reading:
    import numpy as np

    from tholos.screening.retrieval.stop_rule import SIGNIFICANCE, chance_of_missing

    assert run.study.screening
    decisions, searches = run.collection.decided_by(screener), len(run.collection.searches)
    own = {id: each for id, each in decisions.items() if automatic(run, id).by is None}
    left = sum(1 for _ in unread(run, screener))
    # The stopping rule counts only records that were offered since the last search was added.
    # "Unsure" breaks a streak of exclusions as "include" does, but is not counted as found.
    # The random sample is left out, because it also drew on records that automation then settled.
    offered = [each for id, each in own.items() if id not in run.collection.sample]
    drawn = np.array([each.choice != "exclude" for each in offered if each.drawn_from == searches])
    found = sum(each.choice == "include" for each in own.values())
    chance = chance_of_missing(drawn, len(drawn) + left, run.study.screening.recall / 100, found)
    return Reading(
        [each.choice == "include" for each in decisions.values()],
        sum(each.choice == "unsure" for each in decisions.values()),
        left,
        chance,
        chance < SIGNIFICANCE,
    )
