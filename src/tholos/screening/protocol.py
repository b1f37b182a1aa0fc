"""Screening, as the registry knows it."""

from tholos.protocols.registry import Protocol, report_in
from tholos.screening.steps import steps

PROTOCOL = Protocol(
    title="Screening",
    steps=steps,
    report=report_in("tholos.screening.report"),
    has_rounds=False,
    command="tholos screen",
)
