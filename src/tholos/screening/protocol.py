"""Screening, as the registry knows it."""

from tholos.protocols.registry import Protocol, Report
from tholos.screening.steps import steps


def _report() -> Report:
    from tholos.screening.report import REPORT

    return REPORT


PROTOCOL = Protocol(
    title="Screening", steps=steps, report=_report, has_rounds=False, command="tholos screen"
)
