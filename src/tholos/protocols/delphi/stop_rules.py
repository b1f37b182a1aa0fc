"""When a study stops. The rules read the checked report and the answers, never embeddings."""

from tholos.panels.backers import has_consensus
from tholos.panels.budget import can_afford_another
from tholos.panels.outline import revisions
from tholos.runs.entries import StopReason
from tholos.runs.run import Round, Run

STABLE_UNDER = 0.15
"""The share of the panel that may still revise its view in a round that counts as stable."""


def stop_reason(run: Run, round: Round) -> StopReason | None:
    least, most = run.study.rounds
    if least < most and round.number >= least:
        if has_consensus(run, round):
            return "consensus"
        # Only a model says whether its view changed, so the owner judges this of people.
        if _is_stable(round) and not run.study.has_people:
            return "stable_disagreement"
    if round.number >= most:
        return "round_limit"
    return None if can_afford_another(run, round) else "budget"


def _is_stable(round: Round) -> bool:
    assert round.report
    revised, paired = revisions(round)
    divided = bool(round.report.disagreements or round.report.minority_views)
    return divided and revised < STABLE_UNDER * paired
