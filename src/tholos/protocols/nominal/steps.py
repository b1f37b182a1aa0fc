"""The order of a nominal group: ideas and their merging, then explanations, then the vote."""

from tholos.panels.personas import cast
from tholos.panels.turnout import with_quorum
from tholos.panels.viewpoints import one_more
from tholos.protocols.nominal import ballots, explanations, ideas, merge, small
from tholos.protocols.nominal.members import awaited
from tholos.protocols.nominal.results import CLARIFYING, IDEAS, RANKING
from tholos.runs.events import RoundBegun, RoundClosed, Stopped, Warned
from tholos.runs.run import Round, Run
from tholos.runs.steps import FINISH, Decide, Step

_ASKING = {
    IDEAS: (ideas.ask, small.ask_for_ideas),
    CLARIFYING: (explanations.ask, small.ask_for_explanations),
    RANKING: (ballots.ask, small.ask_for_ballots),
}
"""How each round asks its members: the usual way, and the way for small models."""


def steps(run: Run) -> list[Step]:
    if not run.panel:
        return cast(run)
    if run.seats_wanted:
        return one_more(run)
    if not run.begun:
        return [Decide(RoundBegun(round=IDEAS)), *_unused_rounds(run)]
    round = run.rounds[-1] if len(run.rounds) >= run.begun else Round(run.begun)
    if round.counted is None:
        return _ask(run, round) or [_close(run, round)]
    if round.number == RANKING:
        return [Decide(Stopped(reason="round_limit")), FINISH]
    if round.listed is None:
        # A small model does not merge: a missed duplicate splits votes, a false one loses an idea.
        passes = 0 if run.facilitator_profile.guided else merge.MOST_PASSES
        return merge.merge(run, passes) if round.number == IDEAS else [explanations.relist(run)]
    return [Decide(RoundBegun(round=round.number + 1))]


def _ask(run: Run, round: Round) -> list[Step]:
    ask_usual, ask_small = _ASKING[round.number]
    members = list(awaited(run, round))
    usual = [member for member in members if not member.profile.guided]
    return ask_usual(run, usual) + ask_small(run, [m for m in members if m.profile.guided])


def _close(run: Run, round: Round) -> Decide:
    """A fork may have replaced the ideas' authors, which leaves few or none to explain them."""
    given = sorted(answer.id for answer in round.answers.values() if answer.status == "answered")
    if round.number == CLARIFYING and len(given) == len(round.answers):
        return Decide(RoundClosed(round=round.number, counted=given))
    return with_quorum(run, round)


def _unused_rounds(run: Run) -> list[Step]:
    """Warn of an unused `rounds`. It is no error, as a sweep may vary it with the protocol."""
    least, most = run.study.rounds
    warning = (
        f"A nominal group always holds {RANKING} rounds, so the study's `rounds` was not used."
    )
    said = least <= RANKING <= most or warning in run.warnings
    return [] if said else [Decide(Warned(text=warning))]
