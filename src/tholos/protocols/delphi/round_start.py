"""Open a round. With people on the panel, the study's owner first reviews each later one."""

from collections.abc import Mapping, Sequence

from tholos.runs.entries import Origin
from tholos.runs.events import RoundBegun, RoundOpened
from tholos.runs.people import Planned
from tholos.runs.run import Run
from tholos.runs.steps import WAIT, Decide, Step
from tholos.study.items import Item


def opening(
    run: Run, number: int, items: Sequence[Item] = (), origins: Mapping[str, Origin] = {}
) -> list[Step]:
    """With no items, the round asks the study's question."""
    plan = Planned(round=number, items=list(items), origins=dict(origins))
    return [Decide(plan)] if run.study.has_people and number > 1 else _open(plan)


def follow_plan(run: Run) -> list[Step]:
    """Nothing, unless a round has been planned."""
    plan = run.fieldwork.plans.get(run.next_round)
    if plan is None:
        return []
    return _open(plan) if plan.approved or run.fork else [WAIT]  # a fork waits for nobody


def _open(plan: Planned) -> list[Step]:
    if not plan.items:
        return [Decide(RoundBegun(round=plan.round))]
    return [Decide(RoundOpened(round=plan.round, items=plan.items, origins=plan.origins))]
