"""Whether a run's budget would pay for another round, and a last report after it."""

from tholos.models.prompt import Profile
from tholos.runs.run import Round, Run

_NEXT_ROUND_FACTOR = 2
"""A further round reads a longer history, and the final report must still be paid for."""


def report_tokens(profile: Profile) -> int:
    return min(profile.window // 4, 2000)


def can_afford_another(run: Run, round: Round) -> bool:
    if not run.study.model:
        return True
    study, spent, last = run.study, run.spending, run.spending_by_round[round.number]
    profile = run.facilitator_profile
    final = 0 if profile.guided else report_tokens(profile)  # Code reports for a small model.
    tokens = spent.tokens + _NEXT_ROUND_FACTOR * last.tokens + final
    cost = spent.known_cost + _NEXT_ROUND_FACTOR * last.known_cost + (profile.cost(0, final) or 0)
    return tokens <= (study.max_tokens or tokens) and cost <= (study.max_cost or cost)
