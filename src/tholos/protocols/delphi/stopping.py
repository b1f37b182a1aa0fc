"""When a study stops. The rules read the checked report and the answers, never embeddings."""

from tholos.protocols.affording import can_afford_another
from tholos.record.entries import Point, StopReason
from tholos.record.run import Round, Run
from tholos.results.sections import revisions

STABLE_UNDER = 0.15
"""The share of the panel that may still revise its view in a round that counts as stable."""


def stop_reason(run: Run, round: Round) -> StopReason | None:
    least, most = run.study.rounds
    if least < most and round.number >= least:
        if _has_consensus(run, round):
            return "consensus"
        # Only a model says whether its view changed, so the owner judges this of people.
        if _is_stable(round) and not run.study.has_people:
            return "stable_disagreement"
    if round.number >= most:
        return "round_limit"
    return None if can_afford_another(run, round) else "budget"


def _has_consensus(run: Run, round: Round) -> bool:
    report = round.report
    assert report
    # Of every model, and the people who answered: a failed call never helps towards consensus.
    size = sum(seat.kind == "model" or round.responded(seat.id) for seat in run.panel)
    needed = run.study.consensus.share * size / 100

    def backed(point: Point) -> bool:
        return len(point.answers) >= needed

    return (
        any(map(backed, report.agreements))
        and all(any(map(backed, dispute.sides)) for dispute in report.disagreements)
        and all(len(view.answers) <= size - needed for view in report.minority_views)
        and not report.untied
    )


def _is_stable(round: Round) -> bool:
    assert round.report
    revised, paired = revisions(round)
    divided = bool(round.report.disagreements or round.report.minority_views)
    return divided and revised < STABLE_UNDER * paired
