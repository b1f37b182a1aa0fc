"""A round's report as models read it: counts in place of ids, and of bounded length."""

from tholos.protocols.fitting import fit
from tholos.record.entries import Disagreement, Point
from tholos.record.run import Round, Run
from tholos.results.anonymous import report_as_shown
from tholos.results.sections import Section, round_sections
from tholos.text.plain import clip

_UNCOVERED_SHOWN = 3
_UNCOVERED_CHARACTERS = 1200


def feedback(run: Run, round: Round, tokens: int, *, reader: str) -> str:
    shown = report_as_shown(run, round)
    # Every uncovered answer in every prompt would grow with the square of the panel, so each
    # reader gets a sample of their own.
    uncovered = shown.uncovered
    if len(uncovered) > _UNCOVERED_SHOWN:
        uncovered = run.random("uncovered", round.number, reader).sample(
            uncovered, _UNCOVERED_SHOWN
        )
    excerpts = [Point(text=clip(p.text, _UNCOVERED_CHARACTERS), answers=[]) for p in uncovered]
    report = shown.model_copy(update={"uncovered": excerpts})

    total = len(round.counted or [])
    lines = [report.summary]
    for section in round_sections(report):
        lines.append(f"{section.title}:")
        for entry in section.entries:
            if isinstance(entry, Disagreement):
                lines.append(f"- {entry.text}")
                lines += [f"  - {_point(side, section, total)}" for side in entry.sides]
            else:
                lines.append(f"- {_point(entry, section, total)}")
    return "\n".join(fit(lines, tokens))


def _point(point: Point, section: Section, total: int) -> str:
    support = f"({len(point.answers)} of {total}) " if section.counts_support else ""
    return support + point.text
