"""The parts of a report that only a Delphi study has."""

from tholos.documents.blocks import Block
from tholos.panels.amendments import as_planned
from tholos.panels.outline import conclusion, outline_blocks, round_outline
from tholos.protocols.registry import Report, Tables
from tholos.ratings.findings import conclusion_blocks, round_blocks
from tholos.runs.run import Round, Run


def _is_rated(run: Run) -> bool:
    return any(round.items and round.counted is not None for round in run.rounds)


def _conclusion(run: Run, tables: Tables) -> list[Block]:
    if _is_rated(run):
        return conclusion_blocks(run, tables) if run.status == "finished" else []
    return outline_blocks(conclusion(run))


def _round_report(run: Run, round: Round, tables: Tables) -> list[Block]:
    if round.items:
        return [] if round.counted is None else round_blocks(run, tables[round.number])
    return outline_blocks(round_outline(run, round))


def _caveats(run: Run) -> list[str]:
    if any(round.report and round.report.quoted for round in run.rounds):
        return ["The facilitator's points are quotations from the answers, grouped by code."]
    if all(round.items for round in run.rounds):
        return []
    what = "a model too" if run.study.model_seats() else "a language model"
    return [
        f"The facilitator is {what}. Code checks that the answers it cites exist and counts them; "
        "read them to see that they say what it claims."
    ]


def _stop_rule(run: Run) -> str:
    share = f"{as_planned(run).consensus.share:g}%"
    if not run.study.has_people:
        return f"on consensus ({share} of the panel) or on stable disagreement"
    voters = "those who answered" if run.study.count_models else "the people who answered"
    return f"on consensus ({share} of {voters})"


REPORT = Report(
    conclusion=_conclusion,
    round_report=_round_report,
    round_report_title="The facilitator's report",
    outline=lambda run: None if _is_rated(run) else conclusion(run),
    caveats=_caveats,
    small_model_task="chose between set claims and wrote the reasons",
    stop_rule=_stop_rule,
)
