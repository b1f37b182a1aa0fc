"""A run's report as a page."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from markupsafe import Markup

from tholos.app import caveats
from tholos.app.cited_prose import cited_prose
from tholos.app.features import audit_section
from tholos.app.report import cover, document, is_in_words
from tholos.app.transcript import note_label, reply_line
from tholos.documents.blocks import Block
from tholos.documents.charts import convergence_chart, seat_colour
from tholos.documents.html import environment, page
from tholos.panels.backers import backers_of, refiled
from tholos.panels.evidence import evidence
from tholos.panels.history import History
from tholos.panels.outline import revisions, round_outline
from tholos.panels.turnout import asked, shown_in
from tholos.protocols.registry import protocol_of
from tholos.ratings.answers import AnswerResult, answers_of
from tholos.ratings.report.fieldwork import fieldwork
from tholos.ratings.report.people import people
from tholos.runs.entries import Seat
from tholos.runs.run import Round, Run


def html_report(run: Run, history: History) -> str:
    if not is_in_words(run):
        whole = document(run, history)
        return page(whole, renderer(run)(whole.blocks))
    charts = {measure: convergence_chart(run, measure) for measure in caveats.MEASURES}
    render, report = renderer(run), protocol_of(run).report()
    return (
        environment()
        .get_template("report.html")
        .render(
            _open_rounds(run),
            document=cover(run),
            conclusion=report.outline(run),
            caveats=caveats.caveats(run),
            method=caveats.method(run, history),
            people=render(people(run)).strip(),
            fieldwork=render(fieldwork(run, history)).strip(),
            edited=any(run.fieldwork.plan_of(round.number).rewritten for round in run.rounds),
            audit=render(audit_section(run)).strip(),
            own_sections={name: render(b).strip() for name, b in report.sections(run).items()},
            evidence=render(evidence(run)).strip(),
            measures=caveats.MEASURES,
            charts={measure: Markup(svg) for measure, svg in charts.items() if svg},
            convergence=caveats.convergence_rows(run),
        )
    )


def renderer(run: Run) -> Callable[[Sequence[Block]], Markup]:
    """Turns blocks about this run into a part of a page."""
    macros: Any = environment().get_template("blocks.html").make_module(_open_rounds(run))
    return lambda blocks: Markup(macros.render(blocks))


def _cited(answer: AnswerResult) -> Markup:
    return cited_prose(answer, lambda n: f"#passage-{answer.citations[n - 1].passage or ''}")


def _said(run: Run, round: Round) -> list[tuple[Seat, AnswerResult]]:
    answers = {answer.panelist: answer for answer in answers_of(run, round)}
    return [(seat, answers[seat.id]) for seat in shown_in(run, round)]


def _open_rounds(run: Run) -> dict[str, Any]:
    rounds = [round for round in run.rounds if not round.items]
    return {
        "run": run,
        "protocol": protocol_of(run),
        "cited": _cited,
        "colours": {id: seat_colour(id) for id in run.seats},
        "authors": {
            a.id: run.seats[a.panelist] for round in rounds for a in round.answers.values()
        },
        "reply_line": partial(reply_line, run),
        "rounds": [
            {
                "number": round.number,
                "title": protocol_of(run).round_title(round.number),
                "answers": _said(run, round),
                "asked": asked(run, round),
                "notes": [(note_label(run, n), n.text) for n in run.notes_for(round.number)],
                "report": round.report and refiled(round.report, backers_of(run, round)),
                "outline": round_outline(run, round),
                "revisions": revisions(round),
                "given": sum(bool(round.given(seat.id)) for seat in run.panel_of(round)),
            }
            for round in rounds
        ],
    }
