"""The facilitator's reports, and the checks that code makes on them."""

from pydantic import BaseModel

from tholos.models.prompt import Prompt
from tholos.models.replies import Text, parse
from tholos.panels.ties import CitedDispute, CitedPoint, Source, Ties
from tholos.protocols.delphi.condense import (
    anonymous_answers,
    condense,
    drawn_on,
    earlier_reports,
    reading_prompt,
)
from tholos.runs.entries import FinalReport, Key, Question, RoundReport
from tholos.runs.events import Concluded, Event, Reported
from tholos.runs.run import Round, Run
from tholos.runs.steps import Ask, Step
from tholos.text.plain import one_line


class _RoundReply(BaseModel):
    summary: Text
    agreements: list[CitedPoint]
    disagreements: list[CitedDispute]
    minority_views: list[CitedPoint]
    questions: list[CitedPoint]


class _FinalReply(BaseModel):
    summary: Text
    recommendations: list[CitedPoint]
    dissent: list[CitedDispute]
    changes: list[Text]


def report_round(run: Run, round: Round) -> list[Step]:
    answers = anonymous_answers(run, round)
    sources, condensing = condense(run, round, answers)

    def read(text: str) -> list[Event]:
        report = _check_round(parse(text, _RoundReply), Ties(sources), answers)
        return [Reported(round=round.number, report=report)]

    def prompt() -> Prompt:
        earlier = earlier_reports(run, run.rounds[: round.number - 1])
        return reading_prompt(
            run, round, "round_report", _RoundReply, sources, earlier_reports=earlier
        )

    key, model = Key(round.number, "report"), run.study.facilitator_model
    return condensing or [
        Ask(key, model, prompt, read, sources=drawn_on(sources, round.number - 1))
    ]


def conclude(run: Run, round: Round) -> list[Step]:
    answers = anonymous_answers(run, round)
    sources, condensing = condense(run, round, answers)

    def read(text: str) -> list[Event]:
        return [Concluded(report=_check_final(parse(text, _FinalReply), sources, answers, round))]

    def prompt() -> Prompt:
        earlier = earlier_reports(run, run.rounds)
        return reading_prompt(
            run, round, "final_report", _FinalReply, sources, earlier_reports=earlier
        )

    key, model = Key(round.number, "final_report"), run.study.facilitator_model
    return condensing or [Ask(key, model, prompt, read, sources=drawn_on(sources, round.number))]


def _check_round(reply: _RoundReply, ties: Ties, answers: list[Source]) -> RoundReport:
    disputes = [ties.dispute(dispute) for dispute in reply.disagreements]
    # The counts decide where a point belongs. An agreement needs two answers, a dispute two sides.
    shared = ties.points(reply.agreements)
    others = ties.points(reply.minority_views)
    # A dispute that lost a side to a bad tie may be real, so it never becomes an agreement.
    one_sided = [dispute.sides[0] for dispute in disputes if len(dispute.sides) == 1]
    others += [side for side in one_sided if ties.say_the_same(side.answers)]
    majority = max(len(answers) // 2 + 1, 2)
    return RoundReport(
        summary=ties.summary(reply.summary),
        agreements=[p for p in shared if len(p.answers) > 1]
        + [p for p in others if len(p.answers) >= majority],
        disagreements=[dispute for dispute in disputes if len(dispute.sides) > 1],
        minority_views=[p for p in others if len(p.answers) < majority]
        + [p for p in one_sided if p not in others]
        + [p for p in shared if len(p.answers) == 1],
        questions=[
            Question(text=one_line(question.text), answers=ties.cited(question))
            for question in reply.questions
            if question.text
        ],
        uncovered=ties.uncovered(answers),
        untied=ties.untied,
    )


def _check_final(
    reply: _FinalReply, sources: list[Source], answers: list[Source], round: Round
) -> FinalReport:
    assert round.report
    ties = Ties(sources)
    recommendations = ties.points(reply.recommendations)
    dissent = [dispute for dispute in map(ties.dispute, reply.dissent) if dispute.sides]
    return FinalReport(
        summary=ties.summary(reply.summary),
        recommendations=recommendations,
        # Dissent that the last round still had does not vanish by being left out.
        dissent=dissent or round.report.disagreements,
        changes=[one_line(change) for change in reply.changes if change],
        uncovered=ties.uncovered(answers),
        untied=ties.untied,
    )
