from tholos.documents.blocks import Paragraph
from tholos.models.prompt import Message, Prompt
from tholos.panels.personas import cast
from tholos.panels.turnout import with_quorum
from tholos.protocols.registry import Protocol, Report
from tholos.runs.entries import Answer, Key
from tholos.runs.events import Answered, RoundBegun, Stopped
from tholos.runs.run import Round
from tholos.runs.steps import FINISH, Ask, Decide


def steps(run):
    if not run.panel:
        return cast(run)
    if run.begun == len(run.closed_rounds):
        if run.begun < run.study.rounds.most:
            return [Decide(RoundBegun(round=run.begun + 1))]
        return [Decide(Stopped(reason="round_limit")), FINISH]
    round = run.rounds[-1] if len(run.rounds) == run.begun else Round(run.begun)
    due = [place for place, seat in enumerate(run.panel) if not round.answer(seat.id)]
    return [ask(run, round.number, place) for place in due] or [with_quorum(run, round)]


def ask(run, number, place):
    seat = run.panel[place]
    request = Message("user", f"Your role: {seat.title}. {run.study.question}")

    def logged(**outcome):
        answer = Answer(id=run.answer_ids(number)[seat.id], panelist=seat.id, **outcome)
        return [Answered(round=number, answer=answer)]

    return Ask(
        Key(number, "answer", seat.id),
        run.study.seat_model(place),
        prompt=lambda: Prompt([request], reply_tokens=200),
        read=lambda reply: logged(status="answered", text=reply),
        on_failure=lambda error: logged(status="failed", error=error),
    )


def conclusion(run, tables):
    answers = [answer.text for answer in run.rounds[-1].counted] if run.stop_reason else []
    return [Paragraph(f"In brief: {min(answers, key=len)}", "lead")] if answers else []


PROTOCOL = Protocol(title="Poll", steps=steps, report=lambda: Report(conclusion))
