"""What a Delphi study's page shows. An analysed survey has the same page, with nothing to steer."""

from typing import Any, NamedTuple

from markupsafe import Markup

from tholos.record.entries import Seat
from tholos.record.run import Round, Run
from tholos.report import comparisons, outcomes, trust
from tholos.report.charts import convergence_chart
from tholos.report.html import renderer
from tholos.results.blocks import Block, Chart, deeper
from tholos.results.figures import given
from tholos.results.findings import final_findings
from tholos.results.markdown import final_report, round_report
from tholos.results.rounds import Table, closed_tables, tables_of
from tholos.results.sections import conclusion, round_outline
from tholos.study.items import QUESTION

_MOST_ANSWERS_SHOWN = 600


class Place(NamedTuple):
    """A seat on the diagram of a round."""

    seat: Seat
    state: str
    share: float
    """Of the round's items, those that it has answered."""


def rounds_view(run: Run) -> dict[str, Any]:
    """What the diagram and the rounds' answers need."""
    # An open round has begun before it has an answer.
    rounds = [*run.rounds, *(Round(n + 1) for n in range(len(run.rounds), run.begun))]
    current = rounds[-1] if rounds else Round(1)
    return {
        "rounds": rounds,
        "current": current,
        "places": [] if current.imported else [_place(run, current, seat) for seat in run.panel],
        "given": given,
        "most_answers": _MOST_ANSWERS_SHOWN,
    }


def delphi_view(run: Run) -> dict[str, Any]:
    tables, render, rounds = tables_of(run), renderer(run), run.rounds
    closed = closed_tables(run, tables)
    return rounds_view(run) | {
        "planned": run.study.rounds.most,
        "outlines": {round.number: round_outline(run, round) for round in rounds},
        "reports": {n: render(deeper(round_report(run, rounds[n - 1], tables))) for n in closed},
        "conclusion": conclusion(run) if run.stop_reason and not closed else None,
        "verdicts": render(deeper(final_report(run, tables))) if closed else None,
        "charts": render(_item_charts(run, closed)),
        "convergence": _convergence(run) if run.status == "finished" else [],
    }


def _place(run: Run, round: Round, seat: Seat) -> Place:
    items = [item.id for item in round.items] or [QUESTION]
    answered = sum(bool(round.given(seat.id, item)) for item in items)
    asked = sum(bool(round.answer(seat.id, item)) for item in items)
    if answered == len(items):
        state = "answered"
    elif asked == len(items):
        state = "failed"
    else:
        state = "thinking" if run.status == "running" and run.next_round > 1 else "waiting"
    return Place(seat, state, answered / len(items))


def _item_charts(run: Run, closed: dict[int, Table]) -> list[Block]:
    if not closed:
        return []
    final = final_findings(closed)
    charts = outcomes.item_charts(run.study.consensus, final, closed)
    movement = comparisons.movement(run, final, closed)
    return charts + [block for block in movement if isinstance(block, Chart)]


def _convergence(run: Run) -> list[tuple[str, str, Markup]]:
    charts = ((*words, convergence_chart(run, name)) for name, words in trust.MEASURES.items())
    return [(title, reading, Markup(svg)) for title, reading, svg in charts if svg]
