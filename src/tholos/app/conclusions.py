"""A run's conclusion and its rounds' reports, by whichever protocol it has."""

from tholos.documents.blocks import Block
from tholos.documents.markdown import markdown
from tholos.protocols.registry import Tables, protocol_of
from tholos.runs.run import Round, Run


def round_report(run: Run, round: Round, tables: Tables) -> list[Block]:
    """Return the round's report, or [] until it has one."""
    return protocol_of(run).report().round_report(run, round, tables)


def final_report(run: Run, tables: Tables) -> list[Block]:
    """Return the conclusion, or [] until the run has one."""
    return protocol_of(run).report().conclusion(run, tables)


def round_markdown(run: Run, round: Round, tables: Tables) -> str | None:
    return markdown(round_report(run, round, tables)) or None


def conclusion_markdown(run: Run, tables: Tables) -> str | None:
    return markdown(final_report(run, tables)) or None
