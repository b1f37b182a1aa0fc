"""Open and close a round. With people on the panel, the owner first reviews each later one."""

from collections.abc import Mapping, Sequence

from tholos.errors import TholosError
from tholos.panels.quorum import commonest_cause, with_quorum
from tholos.runs.entries import Origin
from tholos.runs.events import RoundBegun, RoundClosed, RoundOpened
from tholos.runs.people import Planned
from tholos.runs.run import Round, Run
from tholos.runs.steps import WAIT, Ask, Decide, Step
from tholos.study.items import Item


def opening(
    run: Run, number: int, items: Sequence[Item] = (), origins: Mapping[str, Origin] = {}
) -> list[Step]:
    """Open a round, or plan it for review. With no items, it asks the study's question."""
    plan = Planned(round=number, items=list(items), origins=dict(origins))
    return [Decide(plan)] if run.study.has_people and number > 1 else _open(plan)


def follow_plan(run: Run) -> list[Step]:
    """Open the planned round once it is approved. Return [] if no round is planned."""
    plan = run.fieldwork.plans.get(run.next_round)
    if plan is None:
        return []
    return _open(plan) if plan.approved or run.fork else [WAIT]  # A fork waits for nobody.


def _open(plan: Planned) -> list[Step]:
    if not plan.items:
        return [Decide(RoundBegun(round=plan.round))]
    return [Decide(RoundOpened(round=plan.round, items=plan.items, origins=plan.origins))]


def close(run: Run, round: Round) -> list[Step]:
    """Close a round that has no model left to ask, or wait for its people."""
    if not run.study.has_people:
        return [with_quorum(run, round)]
    _check_models(run, round)
    if round.number not in run.fieldwork.collected:
        return [WAIT]
    order = run.answer_ids(round.number)
    given = (round.given(panelist, item) for item in round.item_ids() for panelist in order)
    return [Decide(RoundClosed(round=round.number, counted=[a.id for a in given if a]))]


def _check_models(run: Run, round: Round) -> None:
    """Fail if no model answered, which a quorum of people's answers would otherwise hide."""
    models = [run.panel[place].id for place in run.study.model_seats()]
    if models and not any(map(round.responded, models)):
        raise TholosError(
            f"No model answered in round {round.number}, though people still can. "
            + commonest_cause(round)
        )


def unless_failed(run: Run, steps: list[Step], task: str) -> list[Step]:
    for step in steps:
        if isinstance(step, Ask) and step.key in run.failures:
            raise TholosError(
                f"The facilitator could not {task} round {step.key.round}: "
                f"{run.failures[step.key].rstrip('.')}."
            )
    return steps
