"""Close a round that has enough answers, and fail the run where it has too few."""

from collections import Counter
from collections.abc import Iterable

from tholos.errors import TholosError
from tholos.runs.entries import Answer
from tholos.runs.events import RoundClosed
from tholos.runs.run import Round, Run
from tholos.runs.steps import Decide


def commonest_cause(answers: Iterable[Answer]) -> str:
    errors = Counter(answer.error for answer in answers if answer.error)
    return f"The commonest cause: {errors.most_common(1)[0][0].rstrip('.')}."


def with_quorum(run: Run, round: Round) -> Decide:
    """Every item needs its quorum, so that no verdict rests on the few calls that worked."""
    order, counted = run.answer_ids(round.number), []
    for item in round.item_ids():
        given = [answer.id for panelist in order if (answer := round.given(panelist, item))]
        if len(given) < run.study.answers_needed:
            raise TholosError(
                f"Round {round.number} has no quorum{f' on item {item}' if round.items else ''}: "
                f"{len(given)} of {len(run.panel)} answered, and {run.study.answers_needed} are "
                f"needed. {commonest_cause(round.answers.values())}"
            )
        counted += given
    return Decide(RoundClosed(round=round.number, counted=counted))
