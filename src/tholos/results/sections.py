"""The facilitator's reports as titled sections, which every format lays out in its own way."""

from collections.abc import Sequence
from dataclasses import dataclass

from tholos.record.entries import Disagreement, FinalReport, Point, Report, RoundReport
from tholos.record.run import Round, Run
from tholos.results.amendments import at_its_limit
from tholos.results.blocks import Block, Bullet, Bullets, Heading, Paragraph
from tholos.results.debate import EXHAUSTED, exhausted
from tholos.results.turnout import has_fieldwork, missing_note
from tholos.text.plain import count


@dataclass(frozen=True)
class Section:
    title: str
    entries: Sequence[Point | Disagreement]
    counts_support: bool = True


@dataclass(frozen=True)
class Outline:
    summary: str
    sections: list[Section]
    answers: int
    """How many answers the points could rest on."""
    notes: list[str]
    """Facts about the run, from code."""


def round_sections(report: RoundReport) -> list[Section]:
    return _with_entries(
        Section("Agreements", report.agreements),
        Section("Disagreements", report.disagreements),
        Section("Minority views", report.minority_views),
        Section("Questions for the next round", report.questions, counts_support=False),
        *_leftovers(report),
    )


def round_outline(run: Run, round: Round) -> Outline | None:
    if round.report is None:
        return None
    sections = round_sections(round.report)
    return Outline(round.report.summary, sections, len(round.counted or []), _absences(run, round))


def conclusion(run: Run) -> Outline | None:
    """The final report or, where the budget did not pay for one, the last round's."""
    if run.study.protocol == "debate":
        return _of_a_debate(run)
    reported = [round for round in run.rounds if round.report]
    notes = [_ending(run, len(reported))]
    notes += [note for round in reported for note in _absences(run, round)]
    if run.final:
        sections = _final_sections(run, run.final, reported)
        return Outline(run.final.summary, sections, len(reported[-1].counted or []), notes)
    if run.status != "finished":
        return None
    if not reported:
        return Outline("The budget ran out before any round was complete.", [], 0, [])
    last = round_outline(run, reported[-1])
    assert last
    unpaid = run.stop_reason == "budget"
    why = "A final report could not be paid for" if unpaid else "No statement was rated"
    notes.append(f"{why}, so this is round {len(reported)}'s{'' if unpaid else ' report'}.")
    return Outline(last.summary, last.sections, last.answers, notes)


def _of_a_debate(run: Run) -> Outline | None:
    held = [round for round in run.rounds if round.counted is not None]
    notes = [_ending(run, len(held)), *(note for round in held for note in _absences(run, round))]
    notes += [EXHAUSTED] * (exhausted(run) and run.stop_reason != "exhausted")
    if (report := run.final) is None:
        unpaid = Outline("The budget ran out before the debate could be summed up.", [], 0, notes)
        return unpaid if run.status == "finished" else None
    sections = {
        "Each side's best case": report.cases + report.uncovered,
        "Common ground": report.common_ground or [Point(text="None was found.", answers=[])],
        "Cruxes": report.cruxes,
        "Set aside: the turns cited do not bear these out": [
            Point(text=text, answers=[]) for text in report.untied
        ],
    }
    titled = (Section(*section, counts_support=False) for section in sections.items())
    return Outline(report.summary, _with_entries(*titled), 0, notes)


def outline_blocks(outline: Outline | None) -> list[Block]:
    if outline is None:
        return []
    blocks: list[Block] = [Paragraph(outline.summary, "lead")]
    for section in outline.sections:
        entries = [_bullet(entry, section, outline.answers) for entry in section.entries]
        blocks += [Heading(section.title), Bullets(entries)]
    return [*blocks, Paragraph(" ".join(outline.notes), "note")] if outline.notes else blocks


def revisions(round: Round) -> tuple[int, int]:
    """How many panelists revised their view, of those who had an earlier one."""
    paired = [answer.revised for answer in round.counted or [] if answer.revised is not None]
    return sum(paired), len(paired)


def _bullet(entry: Point | Disagreement, section: Section, answers: int) -> Bullet:
    if isinstance(entry, Disagreement):
        return Bullet(entry.text, children=[_bullet(s, section, answers) for s in entry.sides])
    if not entry.answers:
        return Bullet(entry.text)
    support = f"{len(entry.answers)} of {answers}: " if section.counts_support else ""
    return Bullet(f"{entry.text} ({support}{', '.join(entry.answers)})")


def _final_sections(run: Run, report: FinalReport, rounds: list[Round]) -> list[Section]:
    changes = list(report.changes)
    for round in rounds[1:]:
        revised, paired = revisions(round)
        # People are not asked whether their view changed, and other words need not mean it did.
        who = count(paired, "persona") if has_fieldwork(run) else paired
        if paired or not has_fieldwork(run):
            changes.append(f"In round {round.number}, {revised} of {who} revised their view.")
    return _with_entries(
        Section("Recommendations", report.recommendations),
        Section("Remaining dissent", report.dissent),
        Section("What changed", [Point(text=change, answers=[]) for change in changes]),
        *_leftovers(report),
    )


def _leftovers(report: Report) -> list[Section]:
    untied = [Point(text=text, answers=[]) for text in report.untied]
    return [
        Section("Answers that no point covers", report.uncovered, counts_support=False),
        Section("Set aside: these rest on no answer of their own", untied),
    ]


def _with_entries(*sections: Section) -> list[Section]:
    return [section for section in sections if section.entries]


def _absences(run: Run, round: Round) -> list[str]:
    if has_fieldwork(run):
        return missing_note(run, round)
    seats = round.speakers or run.panel_of(round)
    who = [seat.title for seat in seats if not round.given(seat.id)]
    return [f"Missing from round {round.number}: {'; '.join(who)}."] if who else []


def _ending(run: Run, rounds: int) -> str:
    threshold = f"{run.study.consensus.share:g}%"
    people, debate = has_fieldwork(run), run.study.protocol == "debate"
    panel = "those who answered" if people else "the panel"
    why = {
        "consensus": f"on consensus: at least {threshold} of {panel} back a common point, and "
        "one side of every disagreement",
        "stable_disagreement": "on stable disagreement: there is no consensus, and views have "
        "stopped moving. That is a valid outcome",
        "exhausted": "as it was exhausted: its last round mostly repeated what was said before"
        if debate
        else "as no answers were left to draw statements from",
        "round_limit": at_its_limit(run),
        "budget": "because of its budget",
        None: "",
    }[run.stop_reason]
    noun = "debate" if debate else "study"
    return f"The {noun} stopped after {count(rounds, 'round')}{why and ', '}{why}."
