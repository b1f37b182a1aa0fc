"""The facilitator's reports as titled sections, and those sections as blocks."""

from collections.abc import Sequence
from dataclasses import dataclass

from tholos.documents.blocks import Block, Claim, Claims, Group, Heading, Link, Paragraph
from tholos.panels.amendments import at_its_limit
from tholos.panels.backers import Backers, backers_of, has_consensus, refiled
from tholos.panels.speakers import authors, speaker
from tholos.panels.turnout import PEOPLE_DECIDE, electorate, missing_note
from tholos.runs.entries import Disagreement, FinalReport, Point, Report, RoundReport
from tholos.runs.run import Round, Run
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
    backers: Backers
    """The answers that the points could rest on."""
    notes: list[str]
    """Facts about the run, written by code and not by a model."""


def round_sections(report: RoundReport, backers: Backers) -> list[Section]:
    report = refiled(report, backers)
    return with_entries(
        *_models_apart(
            backers,
            Section("Agreements", report.agreements),
            Section("Disagreements", report.disagreements),
            Section("Minority views", report.minority_views),
        ),
        Section("Questions for the next round", report.questions, counts_support=False),
        *_leftovers(report),
    )


def round_outline(run: Run, round: Round) -> Outline | None:
    if round.report is None:
        return None
    backers = backers_of(run, round)
    notes = _who_counts(run, round) + absences(run, round)
    return Outline(round.report.summary, round_sections(round.report, backers), backers, notes)


def conclusion(run: Run) -> Outline | None:
    """Return the final report or, where none was written, the last round's report."""
    reported = [round for round in run.rounds if round.report]
    notes = [_ending(run, len(reported))]
    notes += _who_counts(run, reported[-1]) if reported else []
    notes += [note for round in reported for note in absences(run, round)]
    if run.final:
        backers = backers_of(run, reported[-1])
        sections = _final_sections(run, run.final, reported, backers)
        return Outline(run.final.summary, sections, backers, notes)
    if run.status != "finished":
        return None
    if not reported:
        return Outline("The budget ran out before any round was complete.", [], Backers(), [])
    last = round_outline(run, reported[-1])
    assert last
    if run.stop_reason == "budget":
        notes.append(f"A final report could not be paid for, so this is round {len(reported)}'s.")
    else:
        notes.append(f"No statement was rated, so this is round {len(reported)}'s report.")
    return Outline(last.summary, last.sections, last.backers, notes)


def outline_blocks(run: Run, outline: Outline | None) -> list[Block]:
    if outline is None:
        return []
    speakers = {id: speaker(seat) for id, seat in authors(run).items()}

    def claim(entry: Point | Disagreement, section: Section) -> Claim:
        if isinstance(entry, Disagreement):
            return Claim(entry.text, sides=[claim(side, section) for side in entry.sides])
        support = outline.backers.support(entry) if section.counts_support and entry.answers else ""
        return Claim(entry.text, support, [Link(id, id, speakers.get(id)) for id in entry.answers])

    blocks: list[Block] = [Paragraph(outline.summary, "lead")]
    for section in outline.sections:
        claims = Claims([claim(entry, section) for entry in section.entries])
        blocks.append(Group("finding", [Heading(section.title), claims]))
    if outline.notes:
        blocks.append(Paragraph(" ".join(outline.notes), "note"))
    return blocks


def report_anchor(round: Round) -> str:
    return f"report-{round.number}"


def revisions(round: Round) -> tuple[int, int]:
    """Return how many panelists revised their view, and how many had an earlier view."""
    paired = [answer.revised for answer in round.counted or [] if answer.revised is not None]
    return sum(paired), len(paired)


def _final_sections(
    run: Run, report: FinalReport, rounds: list[Round], backers: Backers
) -> list[Section]:
    changes = list(report.changes)
    for round in rounds[1:]:
        revised, paired = revisions(round)
        # People are not asked if their view changed, and new words need not mean a new view.
        who = count(paired, "persona") if run.study.has_people else paired
        if paired or not run.study.has_people:
            changes.append(f"In round {round.number}, {revised} of {who} revised their view.")
    return with_entries(
        *_models_apart(
            backers,
            Section("Recommendations", report.recommendations),
            Section("Remaining dissent", report.dissent),
        ),
        Section("What changed", [Point(text=change, answers=[]) for change in changes]),
        *_leftovers(report),
    )


def _models_apart(backers: Backers, *sections: Section) -> list[Section]:
    """Move the points that no person holds into a last section of their own."""
    apart = [e for section in sections for e in section.entries if backers.only_models_hold(e)]
    kept = [Section(s.title, [e for e in s.entries if e not in apart]) for s in sections]
    return [*kept, Section("From the models alone", apart)]


def _who_counts(run: Run, round: Round) -> list[str]:
    notes = [PEOPLE_DECIDE] if run.people_decide(round) else []
    voters, answered = electorate(run, round), len(backers_of(run, round).counted)
    if voters and (response := voters.shortfall(answered)):
        notes.append(f"Round {round.number} is short of the quorum: {response}.")
    return notes


def _leftovers(report: Report) -> list[Section]:
    untied = [Point(text=text, answers=[]) for text in report.untied]
    return [
        Section("Answers that no point covers", report.uncovered, counts_support=False),
        Section("Set aside: these rest on no answer of their own", untied),
    ]


def with_entries(*sections: Section) -> list[Section]:
    return [section for section in sections if section.entries]


def absences(run: Run, round: Round) -> list[str]:
    if run.study.has_people:
        return missing_note(run, round)
    seats = round.speakers or run.panel_of(round)
    who = [seat.title for seat in seats if not round.given(seat.id)]
    return [f"Missing from round {round.number}: {'; '.join(who)}."] if who else []


def lost_its_consensus(run: Run) -> bool:
    """Whether an open study stopped on a consensus that the people's answers do not make."""
    if run.stop_reason != "consensus" or not (last := run.rounds[-1]).report:
        return False
    return run.people_decide(last) and not has_consensus(run, last)


def _ending(run: Run, rounds: int) -> str:
    threshold = f"{run.study.consensus.share:g}%"
    panel = "those who answered" if run.study.has_people else "the panel"
    if run.rounds and run.people_decide(run.rounds[-1]):
        panel = "the people who answered"
    why = {
        "consensus": f"on consensus: at least {threshold} of {panel} back a common point, and "
        "one side of every disagreement",
        "stable_disagreement": "on stable disagreement: there is no consensus, and views have "
        "stopped moving. That is a valid outcome",
        "exhausted": "as no answers were left to draw statements from",
        "round_limit": at_its_limit(run),
        "budget": "because of its budget",
        None: "",
    }[run.stop_reason]
    if lost_its_consensus(run):
        why = "though the people had reached no consensus"
    stopped = f"The study stopped after {count(rounds, 'round')}"
    return f"{stopped}, {why}." if why else f"{stopped}."
