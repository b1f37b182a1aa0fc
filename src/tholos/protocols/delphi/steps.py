"""The order of a Delphi study: cast, then answer, close and report each round, then conclude."""

from tholos.panels.personas import cast
from tholos.panels.viewpoints import one_more
from tholos.protocols.delphi import facilitator
from tholos.protocols.delphi.answers import ask_panelist
from tholos.protocols.delphi.convergence import measure
from tholos.protocols.delphi.round_end import close, unless_failed
from tholos.protocols.delphi.round_start import follow_plan, opening
from tholos.protocols.delphi.small import facilitator as small_facilitator
from tholos.protocols.delphi.stop_rules import stop_reason
from tholos.runs.entries import FinalReport, RoundReport
from tholos.runs.events import Concluded, Reported, Stopped
from tholos.runs.run import Round, Run
from tholos.runs.steps import FINISH, WAIT, Decide, Step


def steps(run: Run) -> list[Step]:
    if not run.panel:
        return cast(run)
    if run.seats_wanted:
        return one_more(run)
    if _is_measured(run):
        return [Decide(Stopped(reason="round_limit")), FINISH]
    measuring = measure(run)
    rated = bool(run.study.distill or run.study.questionnaire())
    if run.stop_reason and (run.final or rated):  # code writes a questionnaire's conclusion
        return measuring or [FINISH]
    if not run.stop_reason and (planned := follow_plan(run)):
        return measuring or planned
    first_is_read = bool(run.rounds and run.rounds[0].report)
    if rated and (first_is_read or not run.study.distill):
        from tholos.protocols.delphi.questionnaire.steps import questionnaire_steps  # and NumPy

        return _beside(questionnaire_steps(run), measuring)
    return _beside(_open_steps(run), measuring)


def _is_measured(run: Run) -> bool:
    """An audit wants one round's answers from these forks, and pays for no report on them."""
    if not run.fork or run.trial in (None, "rerun"):
        return False
    return len(run.rounds) == run.fork.round and run.rounds[-1].counted is not None


def _beside(steps: list[Step], measuring: list[Step]) -> list[Step]:
    """A run that waits has no owner, so it finishes measuring first."""
    return measuring if measuring and steps == [WAIT] else [*steps, *measuring]


def _open_steps(run: Run) -> list[Step]:
    latest = run.rounds[-1] if run.rounds else Round(1)
    if latest.counted is None:
        return _hold(run, latest)
    if not latest.counted and (nothing := _of_nothing(run, latest)):
        return nothing
    reporter = small_facilitator if run.profile(run.study.facilitator_model).guided else facilitator
    if latest.report is None:
        return unless_failed(run, reporter.report_round(run, latest), "report on")
    if run.stop_reason:
        return unless_failed(run, reporter.conclude(run, latest), "conclude from")
    if reason := stop_reason(run, latest):
        return [Decide(Stopped(reason=reason))]
    return _hold(run, Round(latest.number + 1))


def _of_nothing(run: Run, round: Round) -> list[Step]:
    """People may stay away or be erased. Given no answers, a facilitator would invent some."""
    summary = f"Round {round.number} has no answers."
    if round.report is None:
        return [Decide(Reported(round=round.number, report=RoundReport(summary=summary)))]
    return [Decide(Concluded(report=FinalReport(summary=summary)))] if run.stop_reason else []


def _hold(run: Run, round: Round) -> list[Step]:
    if run.next_round == round.number:
        return opening(run, round.number)
    ids = run.answer_ids(round.number)
    asks = (
        ask_panelist(run, round.number, index, ids[seat.id])
        for index, seat in enumerate(run.panel)
        if seat.kind == "model" and not round.given(seat.id)
    )
    open_asks: list[Step] = [ask for ask in asks if ask.key not in run.failures]
    return open_asks or close(run, round)
