"""What a nominal group's page shows. Its rounds are laid out as a Delphi study's open ones."""

from typing import Any

from tholos.record.run import Run
from tholos.report.html import renderer
from tholos.report.nominal import points_chart
from tholos.results.blocks import deeper
from tholos.results.nominal import RANKING
from tholos.results.priorities import conclusion_blocks, round_blocks
from tholos.web.pages.delphi import rounds_view


def nominal_view(run: Run) -> dict[str, Any]:
    render, conclusion = renderer(run), conclusion_blocks(run)
    reports = {round.number: round_blocks(run, round) for round in run.rounds}
    return rounds_view(run) | {
        "planned": RANKING,
        "outlines": {},
        "reports": {number: render(deeper(said)) for number, said in reports.items() if said},
        "verdicts": render(deeper(conclusion)) if conclusion else None,
        "charts": render(points_chart(run)),
    }
