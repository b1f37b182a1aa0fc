"""A debate's closing summary: each side's best case, the common ground and the cruxes.

Code checks that each point cites real turns, that common ground cites more than one persona, and
that no persona is left without a case.
"""

from collections import Counter
from collections.abc import Sequence

from pydantic import BaseModel

from tholos.errors import TholosError
from tholos.models.prompt import Message, Prompt
from tholos.models.replies import Text, parse, schema_of
from tholos.panels.templates import render
from tholos.panels.ties import CitedPoint, Source, Ties
from tholos.protocols.debate import history
from tholos.protocols.debate.claims import claims_of
from tholos.protocols.debate.history import Line, Turn
from tholos.runs.entries import Claim, FinalReport, Key, Point
from tholos.runs.events import Concluded, Event
from tholos.runs.run import Run
from tholos.runs.steps import Ask, Decide, Step
from tholos.text.plain import count

_MOST_QUOTED = 3
_SCHEMA_TOKENS = 350
_MOST_IDS_LISTED = 100


class _Summary(BaseModel):
    summary: Text
    cases: list[CitedPoint]
    common_ground: list[CitedPoint]
    cruxes: list[CitedPoint]


def sum_up(run: Run) -> list[Step]:
    """Empty while the transcript is being condensed."""
    key, model = Key(len(run.rounds), "summary"), run.study.facilitator_model
    profile, turns = run.profile(model), history.every_turn(run)
    if profile.guided:
        return [Decide(Concluded(report=_quoted(run, turns)))]
    if key in run.failures:
        raise TholosError(f"The debate could not be summed up: {run.failures[key].rstrip('.')}.")
    bare = _prompt(run, [])
    room = profile.window - bare.tokens - bare.reply_tokens - _SCHEMA_TOKENS
    lines = history.lines(run, turns, room - min(profile.reasoning_tokens, profile.window // 8))
    if lines is None:
        return []

    def read(text: str) -> list[Event]:
        return [Concluded(report=_checked(parse(text, _Summary), lines, turns))]

    sources = [line.turn.answer.id for line in lines]
    return [Ask(key, model, lambda: _prompt(run, lines), read, sources=sources)]


def _prompt(run: Run, lines: Sequence[Line]) -> Prompt:
    profile = run.profile(run.study.facilitator_model)
    listing = "\n".join(f"[{turn.answer.id}] {turn.seat.title}: {text}" for turn, text in lines)
    text = render(run.study, profile, "summary", transcript=listing)
    ids = [line.turn.answer.id for line in lines]
    listed = profile.takes_schema and 0 < len(ids) <= _MOST_IDS_LISTED
    schema = schema_of(_Summary, choices={"answers": ids} if listed else None)
    tokens = min(profile.window // 4, 700 + 130 * len(run.panel))
    return Prompt([Message("user", text)], tokens, schema, temperature=run.study.temperature)


def _checked(reply: _Summary, lines: Sequence[Line], turns: Sequence[Turn]) -> FinalReport:
    authors = {turn.answer.id: turn.seat.id for turn in turns}
    # Ties would join turns with the same words, which here are still different personas' own.
    ties = Ties([Source(id, id, [id]) for id in (line.turn.answer.id for line in lines)])
    cases, cruxes = ties.points(reply.cases), ties.points(reply.cruxes)
    shared = ties.points(reply.common_ground)
    common = [point for point in shared if len({authors[id] for id in point.answers}) > 1]
    spoken_for = {authors[id] for case in cases for id in case.answers}
    return FinalReport(
        summary=ties.summary(reply.summary),
        cases=cases,
        common_ground=common,
        cruxes=cruxes,
        uncovered=_own_cases([turn for turn in turns if turn.seat.id not in spoken_for]),
        untied=ties.untied + [point.text for point in shared if point not in common],
    )


def _own_cases(turns: Sequence[Turn]) -> list[Point]:
    """Each persona's main claim from their first turn, in their own words."""
    cases: dict[str, Point] = {}
    for turn in turns:
        for claim in claims_of(turn)[: turn.seat.id not in cases]:
            text = f"{turn.seat.title}: {claim.text}"
            cases[turn.seat.id] = Point(text=text, answers=[turn.answer.id])
    return list(cases.values())


def _quoted(run: Run, turns: Sequence[Turn]) -> FinalReport:
    """Asked to summarise, a small model puts words in the wrong mouths. So code quotes."""
    moves = Counter(turn.answer.move for turn in turns)
    return FinalReport(
        summary=(
            f"The {count(len(turns), 'turn')} held {count(moves['rebut'], 'rebuttal')}, "
            f"{count(moves['concede'], 'concession')} and {count(moves['ask'], 'question')}."
        ),
        cases=_own_cases(turns),
        common_ground=_exchanges(run, turns, ["concede"]),
        cruxes=_exchanges(run, turns, ["rebut", "ask"]),
        quoted=True,
    )


def _exchanges(run: Run, turns: Sequence[Turn], moves: Sequence[str]) -> list[Point]:
    replies: dict[Claim, list[Turn]] = {}
    for turn in turns:
        if turn.answer.takes_up and turn.answer.move in moves:
            replies.setdefault(turn.answer.takes_up, []).append(turn)
    busiest = sorted(replies.items(), key=lambda pair: -len(pair[1]))[:_MOST_QUOTED]
    points = []
    for claim, (first, *others) in busiest:
        author, reply = (
            run.seats[claim.panelist].title,
            f"{first.seat.title}: “{first.sentences[0]}”",
        )
        # A concession says what it grants, which may be less than the whole claim.
        text = reply if first.answer.move == "concede" else f"{author}: “{claim.text}” {reply}"
        ids = [claim.answer, *(turn.answer.id for turn in (first, *others))]
        points.append(Point(text=text, answers=ids))
    return points
