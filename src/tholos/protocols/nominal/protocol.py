"""The nominal group, as the registry knows it."""

from tholos.protocols.nominal.estimate import estimate
from tholos.protocols.nominal.results import STAGES
from tholos.protocols.nominal.steps import steps
from tholos.protocols.registry import Protocol, Report


def _report() -> Report:
    from tholos.protocols.nominal.report import REPORT

    return REPORT


PROTOCOL = Protocol(
    title="Nominal group",
    steps=steps,
    estimate=estimate,
    report=_report,
    stages=STAGES,
    role_prompt="member",
)
