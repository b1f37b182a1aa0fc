"""What the page of a run in rounds shows. A debate has a page of its own."""

from typing import Any, NamedTuple

from markupsafe import Markup

from tholos.app import caveats
from tholos.app.html import renderer
from tholos.documents.blocks import Block, Chart, deeper
from tholos.documents.charts import convergence_chart
from tholos.panels.outline import round_outline
from tholos.protocols.registry import protocol_of
from tholos.ratings.figures import given
from tholos.ratings.findings import final_findings
from tholos.ratings.report import comparisons, outcomes
from tholos.ratings.rounds import Table, closed_tables, tables_of
from tholos.runs.entries import Seat
from tholos.runs.run import Round, Run
from tholos.study.items import QUESTION

_MOST_ANSWERS_SHOWN = 600


class Place(NamedTuple):
    """A seat on the diagram of a round."""

    seat: Seat
    state: str
    share: float
    """Of the round's items, those that it has answered."""


def study_view(run: Run) -> dict[str, Any]:
    protocol, tables, render = protocol_of(run), tables_of(run), renderer(run)
    report, closed = protocol.report(), closed_tables(run, tables)
    # An open round has begun before it has an answer.
    rounds = [*run.rounds, *(Round(n + 1) for n in range(len(run.rounds), run.begun))]
    current = rounds[-1] if rounds else Round(1)
    reports = {r.number: report.round_report(run, r, tables) for r in run.rounds if not r.report}
    outline = report.outline(run)
    verdicts = [] if outline else report.conclusion(run, tables)
    charts = {"Results": _item_charts(run, closed)}
    for title, blocks in report.sections(run).items():
        charts[title] = [block for block in blocks if isinstance(block, Chart)]
    return {
        "rounds": rounds,
        "current": current,
        "places": [] if current.imported else [_place(run, current, seat) for seat in run.panel],
        "given": given,
        "most_answers": _MOST_ANSWERS_SHOWN,
        "planned": len(protocol.stages) or run.study.rounds.most,
        "outlines": {round.number: round_outline(run, round) for round in run.rounds},
        "reports": {number: render(deeper(said)) for number, said in reports.items() if said},
        "conclusion": outline if run.stop_reason else None,
        "verdicts": render(deeper(verdicts)) if verdicts else None,
        "charts": {title: render(blocks) for title, blocks in charts.items() if blocks},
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
    charts = ((*words, convergence_chart(run, name)) for name, words in caveats.MEASURES.items())
    return [(title, reading, Markup(svg)) for title, reading, svg in charts if svg]
