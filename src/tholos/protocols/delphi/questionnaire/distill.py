"""The classic Delphi: draw statements to rate from an open round, each traced to its answers."""

from pydantic import BaseModel

from tholos.errors import TholosError
from tholos.models.prompt import Prompt
from tholos.models.replies import BadReply, parse
from tholos.panels.budget import report_tokens
from tholos.panels.ties import CitedPoint, Source, Ties
from tholos.panels.window import fit
from tholos.protocols.delphi.condense import (
    anonymous_answers,
    condense,
    drawn_on,
    memory_tokens,
    reading_prompt,
)
from tholos.protocols.delphi.questionnaire.next_items import as_items, distinct
from tholos.protocols.delphi.rounds import opening
from tholos.runs.entries import Key, Point
from tholos.runs.events import Drafted, Event, Warned
from tholos.runs.run import Round, Run
from tholos.runs.steps import Ask, Decide, Step
from tholos.text.plain import count

_TOKENS_EACH = 100


class _Statements(BaseModel):
    statements: list[CitedPoint]


def distill(run: Run, round: Round) -> list[Step]:
    drafts, key = run.drafts_in_parts(round.number, "distill")
    found = [Point.model_validate(draft) for draft in drafts]
    # Once the facilitator has nothing new to say, the statements so far will do.
    if len(found) >= (run.study.distill or 0) or (found and key in run.failures):
        return open_rating(run, found)
    sources, condensing = condense(run, round, anonymous_answers(run, round))
    return condensing or [_ask(run, round, key, sources, found)]


def open_rating(run: Run, found: list[Point]) -> list[Step]:
    """Open round 2, with the study's own items and the statements that were found."""
    if not found:
        raise TholosError("Round 1's answers hold no statement to rate. Try a stronger --model.")
    wanted = run.study.distill or 0
    items, origins = as_items(run, found[:wanted], "distilled")
    steps = opening(run, 2, run.study.questionnaire() + items, origins)
    if len(found) < wanted:
        got = count(len(found), "distinct statement")
        steps.append(Decide(Warned(text=f"Round 1 gave {got}, not the {wanted} asked for.")))
    return steps


def _ask(run: Run, round: Round, key: Key, sources: list[Source], found: list[Point]) -> Ask:
    model = run.study.facilitator_model
    profile = run.profile(model)
    wanted = min((run.study.distill or 0) - len(found), report_tokens(profile) // _TOKENS_EACH)
    taken = [item.text for item in run.study.questionnaire()] + [point.text for point in found]

    def prompt() -> Prompt:
        shown = fit(taken, memory_tokens(profile))
        return reading_prompt(
            run, round, "distill", _Statements, sources, count=wanted, taken=shown
        )

    def read(text: str) -> list[Event]:
        fresh = distinct(Ties(sources).points(parse(text, _Statements).statements), taken)
        if not fresh:
            raise BadReply("the reply held no new statement that cites an answer")
        return [Drafted(key=key, draft=[point.model_dump() for point in fresh[:wanted]])]

    return Ask(key, model, prompt, read, sources=drawn_on(sources, 0))
