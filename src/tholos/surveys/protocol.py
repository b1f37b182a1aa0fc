"""The analysis of a survey, as the registry knows it. Its rounds were held elsewhere."""

from tholos.protocols.registry import Protocol, Report


def _report() -> Report:
    from tholos.ratings.findings import conclusion_blocks, round_blocks

    return Report(
        conclusion=conclusion_blocks,
        round_report=lambda run, round, tables: round_blocks(run, tables[round.number]),
    )


PROTOCOL = Protocol(
    title="Delphi analysis",
    steps=lambda run: [],
    report=_report,
    can_audit=True,
    command="tholos analyze",
)
