"""One self-contained page. It runs no script and loads nothing, whatever a model wrote."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

from jinja2 import Environment
from markupsafe import Markup

from tholos.record.entries import Seat
from tholos.record.run import Round, Run
from tholos.report import debate, trust
from tholos.report.audit.section import audit_section
from tholos.report.charts import convergence_chart, seat_colour
from tholos.report.document import cover, document, is_in_words
from tholos.report.evidence import evidence
from tholos.report.fieldwork import fieldwork
from tholos.report.history import History
from tholos.report.people import people
from tholos.report.plots import ink_on, lanes
from tholos.report.prose import cited_prose, prose
from tholos.report.templating import escaping_environment
from tholos.report.transcript import note_label, reply_line
from tholos.results.answers import AnswerResult, answers_of
from tholos.results.backing import backers_of, refiled
from tholos.results.blocks import Block, Document
from tholos.results.nominal import round_title
from tholos.results.sections import conclusion, revisions, round_outline
from tholos.results.turnout import asked, shown_in
from tholos.text.plain import count


def html_report(run: Run, history: History) -> str:
    if not is_in_words(run):
        whole = document(run, history)
        return page(whole, renderer(run)(whole.blocks))
    charts = {measure: convergence_chart(run, measure) for measure in trust.MEASURES}
    render = renderer(run)
    return (
        _environment()
        .get_template("report.html")
        .render(
            _open_rounds(run),
            document=cover(run),
            conclusion=conclusion(run),
            caveats=trust.caveats(run),
            method=trust.method(run, history),
            people=render(people(run)).strip(),
            fieldwork=render(fieldwork(run, history)).strip(),
            edited=any(run.fieldwork.plan_of(round.number).rewritten for round in run.rounds),
            audit=render(audit_section(run)).strip(),
            own_view=render(debate.own_view(run)).strip(),
            novelty=render(debate.repetition(run, drawn=True)).strip(),
            evidence=render(evidence(run)).strip(),
            measures=trust.MEASURES,
            charts={measure: Markup(svg) for measure, svg in charts.items() if svg},
            convergence=trust.convergence_rows(run),
        )
    )


def renderer(run: Run) -> Callable[[Sequence[Block]], Markup]:
    """Turns blocks about this run into a part of a page."""
    macros: Any = _environment().get_template("blocks.html").make_module(_open_rounds(run))
    return lambda blocks: Markup(macros.render(blocks))


def render_blocks(blocks: Sequence[Block]) -> Markup:
    """For blocks that are about no one run."""
    macros: Any = _environment().get_template("blocks.html").make_module()
    return Markup(macros.render(blocks))


def page(document: Document, body: Markup) -> str:
    return _environment().get_template("page.html").render(document=document, body=body)


@cache
def _environment() -> Environment:
    environment = escaping_environment("tholos.report")
    environment.filters |= {
        "markdown": prose,
        "cited": _cited,
        "counted": count,
        "kind": lambda block: type(block).__name__,
        "across": lambda share: f"{100 * share:.4g}%",
        "ink": ink_on,
        "lanes": lanes,
    }
    return environment


def _cited(answer: AnswerResult) -> Markup:
    return cited_prose(answer, lambda n: f"#passage-{answer.citations[n - 1].passage or ''}")


def _said(run: Run, round: Round) -> list[tuple[Seat, AnswerResult]]:
    answers = {answer.panelist: answer for answer in answers_of(run, round)}
    return [(seat, answers[seat.id]) for seat in shown_in(run, round)]


def _open_rounds(run: Run) -> dict[str, Any]:
    rounds = [round for round in run.rounds if not round.items]
    return {
        "run": run,
        "colours": {id: seat_colour(id) for id in run.seats},
        "authors": {
            a.id: run.seats[a.panelist] for round in rounds for a in round.answers.values()
        },
        "reply_line": partial(reply_line, run),
        "rounds": [
            {
                "number": round.number,
                "title": round_title(run, round.number),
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
