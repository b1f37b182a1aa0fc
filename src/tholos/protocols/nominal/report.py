"""The parts of a report that only a nominal group has."""

from tholos.documents.blocks import Block, Line, deeper
from tholos.documents.charts import Axis
from tholos.protocols.nominal.outcome import conclusion_blocks, round_blocks, traced
from tholos.protocols.nominal.results import IDEAS, ballots, idea_results, listed_in, places
from tholos.protocols.registry import Report
from tholos.runs.run import Run
from tholos.text.plain import clip

_MOST_DRAWN = 15
_LABEL_CHARACTERS = 90
_SMALL_MODEL_TASK = (
    "finished them with its ideas and examples. Its ballots are the ideas in order of its odds "
    "that each persona would agree, which is not the same as their importance"
)


def points_chart(run: Run) -> list[Block]:
    ideas = idea_results(run)
    if not (voted := [idea for idea in ideas if idea.votes][:_MOST_DRAWN]):
        return []
    most = len(ballots(run)) * places(len(ideas))
    axis = Axis(0, most, "{:.0f}".format, steps=1)
    lines = [
        Line(
            f"{idea.id}. {clip(idea.text, _LABEL_CHARACTERS)}",
            [axis.bar(0, idea.points or 0)],
            str(idea.points),
        )
        for idea in voted
    ]
    caption = f"The leading ideas' points. One that came first on every ballot would have {most}."
    return [axis.chart(caption, lines)]


def the_list(run: Run) -> list[Block]:
    if not (ideas := listed_in(run)):
        return []
    merged, _, *set_aside = round_blocks(run, run.rounds[IDEAS - 1])
    return [merged, traced(ideas), *set_aside]


def caveats(run: Run) -> list[str]:
    ideas, lines = listed_in(run), []
    if ideas and not any(key.purpose == "merge" for key in run.drafts):
        lines.append("Only ideas with the same words were merged, so similar ones may split votes.")
    elif ideas:
        lines.append(
            "A model merged the duplicates. Code checks that every idea is in exactly one entry; "
            "read the list to see that the wording is fair. A missed duplicate splits votes."
        )
    return [
        *lines,
        "The vote orders this panel's own ideas. It is no consensus, as some idea always comes "
        "first, and it says nothing of ideas that nobody had.",
    ]


REPORT = Report(
    conclusion=lambda run, tables: conclusion_blocks(run),
    round_report=lambda run, round, tables: round_blocks(run, round),
    sections=lambda run: {"The vote": points_chart(run), "The ideas": deeper(the_list(run))},
    caveats=caveats,
    small_model_task=_SMALL_MODEL_TASK,
    result_fields=lambda run: {"ideas": idea_results(run)},
    table_names=("answers", "ideas"),
)
