"""A nominal group's list, and the tally of its ballots."""

from collections import Counter
from collections.abc import Sequence

from tholos.runs.entries import Idea
from tholos.runs.run import Run

IDEAS, CLARIFYING, RANKING = 1, 2, 3
STAGES = {IDEAS: "silent ideas", CLARIFYING: "clarification", RANKING: "ranking"}
_MOST_PLACES = 5


class IdeaResult(Idea):
    """The figures are None until the vote has closed."""

    rank: int | None = None
    """Ideas that tie on all three figures share a rank. An idea with no vote has none."""
    points: int | None = None
    votes: int | None = None
    """The ballots that it is on."""
    first_places: int | None = None


def places(ideas: int) -> int:
    """Return the places on a ballot. The first is worth as many points, each later one less."""
    return min(_MOST_PLACES, ideas)


def listed_in(run: Run, number: int = RANKING) -> list[Idea]:
    """Return the list as it stood after a round, or [] before the merging."""
    lists = [round.listed for round in run.rounds[:number] if round.listed]
    return lists[-1].ideas if lists else []


def ballots(run: Run) -> list[list[str]]:
    """Return the ballots once the round has closed, as the first to arrive are no fair sample."""
    counted = run.rounds[RANKING - 1].counted if len(run.rounds) >= RANKING else None
    return [answer.value for answer in counted or [] if isinstance(answer.value, list)]


def idea_results(run: Run) -> list[IdeaResult]:
    ideas = listed_in(run)
    if ideas and (cast := ballots(run)):
        return tally(ideas, cast)
    return [IdeaResult(**dict(idea)) for idea in ideas]


def tally(ideas: Sequence[Idea], cast: Sequence[Sequence[str]]) -> list[IdeaResult]:
    """Rank the ideas by points, then votes, then first places."""
    points: Counter[str] = Counter()
    for ballot in cast:
        points.update({id: places(len(ideas)) - place for place, id in enumerate(ballot)})
    votes = Counter(id for ballot in cast for id in ballot)
    firsts = Counter(id for ballot in cast for id in ballot[:1])
    figures = {idea.id: (points[idea.id], votes[idea.id], firsts[idea.id]) for idea in ideas}
    ordered = sorted(ideas, key=lambda idea: figures[idea.id], reverse=True)
    ranks: dict[tuple[int, int, int], int] = {}
    return [
        IdeaResult(
            **dict(idea),
            rank=ranks.setdefault(figures[idea.id], place) if votes[idea.id] else None,
            points=points[idea.id],
            votes=votes[idea.id],
            first_places=firsts[idea.id],
        )
        for place, idea in enumerate(ordered, 1)
    ]
