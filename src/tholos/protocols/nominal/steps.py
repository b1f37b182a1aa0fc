"""The order of a nominal group: ideas and their merging, then explanations, then the vote."""

from collections.abc import Callable

from tholos.panels.personas import cast
from tholos.panels.quorum import with_quorum
from tholos.panels.viewpoints import one_more
from tholos.protocols.nominal import ballots, explanations, ideas, merge
from tholos.protocols.nominal.results import CLARIFYING, IDEAS, RANKING
from tholos.runs.events import RoundBegun, RoundClosed, Stopped, Warned
from tholos.runs.run import Round, Run
from tholos.runs.steps import FINISH, Decide, Step

_ASKING: dict[int, Callable[[Run, Round], list[Step]]] = {
    IDEAS: ideas.ask,
    CLARIFYING: explanations.ask,
    RANKING: ballots.ask,
}


def steps(run: Run) -> list[Step]:
    if not run.panel:
        return cast(run)
    if run.seats_wanted:
        return one_more(run)
    if not run.begun:
        return [Decide(RoundBegun(round=IDEAS)), *_unused_rounds(run)]
    round = run.rounds[-1] if len(run.rounds) >= run.begun else Round(run.begun)
    if round.counted is None:
        return _ASKING[round.number](run, round) or [_close(run, round)]
    if round.number == RANKING:
        return [Decide(Stopped(reason="round_limit")), FINISH]
    if round.listed is None:
        return merge.merge(run) if round.number == IDEAS else [explanations.relist(run)]
    return [Decide(RoundBegun(round=round.number + 1))]


def _close(run: Run, round: Round) -> Decide:
    """A fork may have replaced the ideas' authors, which leaves few or none to explain them."""
    given = sorted(answer.id for answer in round.answers.values() if answer.status == "answered")
    if round.number == CLARIFYING and len(given) == len(round.answers):
        return Decide(RoundClosed(round=round.number, counted=given))
    return with_quorum(run, round)


def _unused_rounds(run: Run) -> list[Step]:
    """`rounds` is no error, as a sweep may vary it beside the protocol."""
    least, most = run.study.rounds
    warning = (
        f"A nominal group always holds {RANKING} rounds, so the study's `rounds` was not used."
    )
    said = least <= RANKING <= most or warning in run.warnings
    return [] if said else [Decide(Warned(text=warning))]
