"""What models are shown of a round's report, with counts in place of ids and a bounded length."""

from tholos.panels.anonymous import backers_as_shown, report_as_shown
from tholos.panels.backers import Backers
from tholos.panels.outline import Section, round_sections
from tholos.panels.window import fit
from tholos.runs.entries import Disagreement, Point, Question, RoundReport
from tholos.runs.run import Round, Run
from tholos.text.plain import clip

_UNCOVERED_SHOWN = 3
_UNCOVERED_CHARACTERS = 1200


def feedback(run: Run, round: Round, tokens: int, *, reader: str) -> str:
    if not run.study.shows_reasons:
        return "\n".join(fit(_counts(run, round, reader), tokens))
    shown = report_as_shown(run, round)
    # Every uncovered answer in every prompt would grow with the square of the panel, so each
    # reader gets a sample of their own.
    uncovered = shown.uncovered
    if len(uncovered) > _UNCOVERED_SHOWN:
        chance = run.random("uncovered", round.number, reader)
        uncovered = chance.sample(uncovered, _UNCOVERED_SHOWN)
    excerpts = [Point(text=clip(p.text, _UNCOVERED_CHARACTERS), answers=[]) for p in uncovered]
    report = shown.model_copy(update={"uncovered": excerpts})
    if not run.study.shows_statistics:
        return "\n".join(fit(_reasons(run, round, report), tokens))

    backers = backers_as_shown(run, round)
    lines = [report.summary]
    for section in round_sections(report, backers):
        lines.append(f"{section.title}:")
        for entry in section.entries:
            if isinstance(entry, Disagreement):
                lines.append(f"- {entry.text}")
                lines += [f"  - {_point(side, section, backers)}" for side in entry.sides]
            else:
                lines.append(f"- {_point(entry, section, backers)}")
    return "\n".join(fit(lines, tokens))


def _counts(run: Run, round: Round, reader: str) -> list[str]:
    """Say how the panel divided and where the reader stood, without anyone's words."""
    if not run.study.shows_statistics:
        return []
    report, total, own = report_as_shown(run, round), len(round.counted or []), round.given(reader)
    if run.trial == "placebo":
        others = max(total - 1, 2)
        return [f"{others + 1} answered.", f"The other {others} all opposed your view."]

    def backing(point: Point) -> str:
        among = ", you among them" if own and own.id in point.answers else ""
        return f"{len(point.answers)} of {total}{among}"

    return [
        f"{total} answered.",
        *(f"One point was shared by {backing(point)}." for point in report.agreements),
        *(
            f"One disagreement set {' against '.join(map(backing, dispute.sides))}."
            for dispute in report.disagreements
        ),
        *(f"One view was held by only {backing(point)}." for point in report.minority_views),
    ]


def _reasons(run: Run, round: Round, report: RoundReport) -> list[str]:
    """List the views shuffled. A summary or headings would tell how many hold each."""
    views = [f"- {point.text}" for point in report.points() if not isinstance(point, Question)]
    run.random("views", round.number).shuffle(views)
    questions = [f"- {question.text}" for question in report.questions]
    return ["Views given:", *views, *(["Questions:", *questions] if questions else [])]


def _point(point: Point, section: Section, backers: Backers) -> str:
    support = f"({backers.support(point)}) " if section.counts_support else ""
    return support + point.text
