"""Close a round, or fail the run where it has too little to go on with."""

from tholos.errors import TholosError
from tholos.panels.quorum import commonest_cause, with_quorum
from tholos.runs.events import RoundClosed
from tholos.runs.run import Round, Run
from tholos.runs.steps import WAIT, Ask, Decide, Step


def close(run: Run, round: Round) -> list[Step]:
    """For a round that has no model left to ask."""
    if not run.study.has_people:
        return [with_quorum(run, round)]
    _check_models(run, round)
    if round.number not in run.fieldwork.collected:
        return [WAIT]
    order = run.answer_ids(round.number)
    given = (round.given(panelist, item) for item in round.item_ids() for panelist in order)
    return [Decide(RoundClosed(round=round.number, counted=[a.id for a in given if a]))]


def _check_models(run: Run, round: Round) -> None:
    """People's answers would make up a quorum, and hide that no model works."""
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
