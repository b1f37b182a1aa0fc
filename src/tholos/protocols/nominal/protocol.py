"""The nominal group, as the registry knows it."""

from tholos.protocols.nominal.estimate import estimate
from tholos.protocols.nominal.flow import steps
from tholos.protocols.registry import Protocol, Report
from tholos.results.nominal import STAGES


def _report() -> Report:
    from tholos.report.nominal import REPORT

    return REPORT


PROTOCOL = Protocol(
    title="Nominal group",
    steps=steps,
    estimate=estimate,
    report=_report,
    stages=STAGES,
    role_prompt="member",
)
