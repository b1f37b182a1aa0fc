"""The nominal group, as the registry knows it."""

from tholos.protocols.nominal.estimate import estimate
from tholos.protocols.nominal.results import STAGES
from tholos.protocols.nominal.steps import steps
from tholos.protocols.registry import Protocol, report_in

PROTOCOL = Protocol(
    title="Nominal group",
    steps=steps,
    estimate=estimate,
    report=report_in("tholos.protocols.nominal.report"),
    stages=STAGES,
    role_prompt="member",
)
