"""A nominal group's reports. Code writes them, around the panelists' own words."""

from collections.abc import Sequence

from tholos.documents.blocks import Block, Bullet, Bullets, Grid, Heading, Paragraph, bullets
from tholos.protocols.nominal.results import (
    IDEAS,
    RANKING,
    IdeaResult,
    ballots,
    idea_results,
    listed_in,
    places,
)
from tholos.runs.entries import Idea, Point
from tholos.runs.run import Round, Run
from tholos.text.plain import count

_MOST_NAMED = 3


def round_blocks(run: Run, round: Round) -> list[Block]:
    if round.number == RANKING and ballots(run):
        scores = (f"{idea.id} {idea.points}" for idea in idea_results(run) if idea.votes)
        return [
            Paragraph(f"Points from {count(len(ballots(run)), 'ballot')}: {', '.join(scores)}.")
        ]
    if round.listed is None:
        return []
    ideas = round.listed.ideas
    if round.number != IDEAS:
        explained = sum(bool(idea.explanations) for idea in ideas)
        return [Paragraph(f"Authors explained {explained} of the {count(len(ideas), 'idea')}.")]
    blocks: list[Block] = [Paragraph(_merged(ideas)), traced(ideas)]
    if round.listed.set_aside:
        title = "Set aside: the facilitator's words, which cover no panelist's idea"
        blocks += [Heading(title), bullets(round.listed.set_aside)]
    return blocks


def conclusion_blocks(run: Run) -> list[Block]:
    """Empty until the run has finished."""
    if run.status != "finished":
        return []
    ideas, cast = idea_results(run), ballots(run)
    if not cast:
        stopped = "the vote closed, so the ideas are unranked" if ideas else "the ideas were listed"
        lead = Paragraph(f"The budget ran out before {stopped}.", "lead")
        return [lead, bullets([idea.text for idea in ideas])] if ideas else [lead]
    voted, top = [idea for idea in ideas if idea.votes], places(len(ideas))
    rows = [
        [f"{rank_of(i, voted)} {i.text} ({i.id})", *map(str, (i.points, i.votes, i.first_places))]
        for i in voted
    ]
    notes = [
        _merged(ideas),
        f"On each of {count(len(cast), 'ballot')}, first place gave {count(top, 'point')} and each "
        "later place one fewer. Equal points go by votes, then by first places.",
        *_absences(run),
    ]
    blocks: list[Block] = [
        Paragraph(_lead(voted, len(cast), top), "lead"),
        Heading("Priorities"),
        Grid(["Idea", "Points", "Votes", "First places"], rows),
    ]
    if unvoted := [f"{idea.text} ({idea.id})" for idea in ideas if not idea.votes]:
        blocks += [Heading("On no ballot"), bullets(unvoted)]
    return [*blocks, Paragraph(" ".join(notes), "note")]


def in_brief(run: Run) -> tuple[str | None, list[str]]:
    """The winner, and the ideas that had votes, best first. Nothing until the vote has closed."""
    voted = [idea for idea in idea_results(run) if idea.votes]
    if not voted:
        return None, []
    lead = _lead(voted, len(ballots(run)), places(len(listed_in(run))))
    return lead, [f"{idea.text} ({count(idea.points or 0, 'point')})" for idea in voted]


def rank_of(idea: IdeaResult, ideas: Sequence[IdeaResult]) -> str:
    shared = sum(other.rank == idea.rank for other in ideas) > 1
    return f"{idea.rank}{' (tied)' * shared}."


def traced(ideas: Sequence[Idea]) -> Bullets:
    """Each entry with the ideas that it covers, and what their authors say it means."""
    entries = []
    for idea in ideas:
        reworded = [each for each in idea.covers if each.text != idea.text]
        own = [each.answers[0] for each in idea.covers if each not in reworded]
        children = [Bullet(_cited(each), "Covers:") for each in reworded]
        children += [Bullet(_cited(each), "Explained:") for each in idea.explanations]
        text = _cited(Point(text=idea.text, answers=own)) if own else idea.text
        entries.append(Bullet(text, f"{idea.id}.", children))
    return Bullets(entries)


def _cited(point: Point) -> str:
    return f"{point.text} ({', '.join(point.answers)})"


def _merged(ideas: Sequence[Idea]) -> str:
    written = sum(len(idea.covers) for idea in ideas)
    became = "none was merged" if written == len(ideas) else f"merging left {len(ideas):,}"
    return f"The panel wrote {count(written, 'idea')}, and {became}."


def _lead(voted: Sequence[IdeaResult], cast: int, top: int) -> str:
    first, winners = voted[0], [idea for idea in voted if idea.rank == 1]
    score = f"{first.points} of {count(cast * top, 'possible point')}"
    if len(winners) > 1:
        named = " ".join(f"“{idea.text}”" for idea in winners[:_MOST_NAMED])
        ending = f": {named}" if len(winners) <= _MOST_NAMED else "."
        return f"{len(winners)} ideas tie for first place, each with {score}{ending}"
    lead = f"First, with {score}: “{first.text}”"
    if len(voted) > 1 and voted[1].points == first.points:
        by = "votes" if first.votes != voted[1].votes else "first places"
        lead += f" The next has as many points, and fewer {by}."
    return lead


def _absences(run: Run) -> list[str]:
    notes = []
    for round in run.rounds:
        if who := [seat.title for seat in run.panel if not round.given(seat.id)]:
            notes.append(f"Missing from round {round.number}: {'; '.join(who)}.")
    return notes
