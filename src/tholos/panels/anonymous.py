"""What the panel may read of a round: no authors, the owner's edits, and what `feedback` allows."""

from collections.abc import Iterator

from tholos.panels.backers import Backers, backers_of
from tholos.panels.small_groups import TOO_FEW, is_too_few
from tholos.runs.entries import Disagreement, Point, RoundReport, Seat
from tholos.runs.run import Round, Run
from tholos.text.anonymity import anonymise

_LISTS = ("agreements", "disagreements", "minority_views", "questions", "uncovered")


def anonymous(seat: Seat, text: str) -> str:
    """Remove a persona's role from its text. People's words stay, as the owner reviews them."""
    if seat.kind == "human":
        return text
    return anonymise(text, seat.title, emoji=seat.emoji, background=seat.background)


def report_parts(report: RoundReport) -> Iterator[tuple[str, str]]:
    """Yield the name and the text of each part of a report that the owner may edit."""
    yield "summary", report.summary
    for name in _LISTS:
        for place, entry in enumerate(getattr(report, name)):
            yield f"{name}.{place}", entry.text
            for side, point in enumerate(entry.sides if isinstance(entry, Disagreement) else []):
                yield f"{name}.{place}.{side}", point.text


def report_as_shown(run: Run, round: Round) -> RoundReport:
    report = as_edited(run, round)
    withheld = _withheld(run, round)
    return _without(report, withheld) if withheld else report


def backers_as_shown(run: Run, round: Round) -> Backers:
    backers = backers_of(run, round)
    return Backers(backers.counted - _withheld(run, round), backers.beside)


def _withheld(run: Run, round: Round) -> set[str]:
    """Return the ids of people's answers, if they are so few that each author would be known."""
    people = {a.id for a in round.counted or [] if run.seats[a.panelist].kind == "human"}
    return people if is_too_few(len(people)) else set()


def _without(report: RoundReport, answers: set[str]) -> RoundReport:
    """Keep the points that rest only on other answers. The summary and questions draw on all."""

    def rests_on_others(entry: Point | Disagreement) -> bool:
        points = entry.sides if isinstance(entry, Disagreement) else [entry]
        return all(point.answers and answers.isdisjoint(point.answers) for point in points)

    lists = {name: [e for e in getattr(report, name) if rests_on_others(e)] for name in _LISTS}
    return report.model_copy(update={**lists, "questions": [], "summary": TOO_FEW})


def as_edited(run: Run, round: Round) -> RoundReport:
    assert round.report
    rewritten = run.fieldwork.plan_of(round.number + 1).rewritten
    if not rewritten and all(text for _, text in report_parts(round.report)):
        return round.report.model_copy(update={"untied": []})

    def edited(entries: list[Point | Disagreement], name: str) -> list[Point | Disagreement]:
        kept = []
        for place, entry in enumerate(entries):
            if text := rewritten.get(f"{name}.{place}", entry.text):
                changes: dict[str, object] = {"text": text}
                if isinstance(entry, Disagreement):
                    changes["sides"] = edited([*entry.sides], f"{name}.{place}")
                kept.append(entry.model_copy(update=changes))
        return kept

    lists = {name: edited(getattr(round.report, name), name) for name in _LISTS}
    summary = rewritten.get("summary", round.report.summary)
    return round.report.model_copy(update={**lists, "summary": summary, "untied": []})


_SHOWN = {
    "statistics": "the panel's figures, but none of the others' reasons",
    "reasons": "others' reasons, but none of the panel's figures",
    "none": "nothing of the others' answers",
}


def limited_feedback(run: Run) -> str:
    """Say what panelists were shown between rounds. Return "" if they were shown everything."""
    if not (shown := _SHOWN.get(run.study.feedback)):
        return ""
    if run.trial == "placebo":
        shown = "invented figures"
    when = f"From round {run.fork.round}" if run.fork and run.fork.round > 2 else "Between rounds"
    return f"{when}, each panelist was shown their own last answer and {shown}."
