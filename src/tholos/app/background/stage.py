"""Where a run stands, in a few words."""

from tholos.app.background.activity import Preparation
from tholos.panels.response import open_round
from tholos.protocols.registry import protocol_of
from tholos.runs.run import Run


def stage(run: Run, preparation: Preparation) -> str:
    if run.status == "paused" and run.panel and run.next_round == 1:
        return "Ready to start"
    if run.status == "waiting":
        return "Waiting for people" if open_round(run) else "Waiting for your review"
    if run.status != "running":
        return "Out of budget" if run.stop_reason == "budget" else run.status.capitalize()
    if preparation.queued:
        return "Waiting its turn"
    if not run.panel:
        return "Preparing" if preparation.transfer else "Casting the panel"
    if run.seats_wanted:
        return "Casting a persona"
    if run.stop_reason:
        return "Finishing" if run.final else "Summing up"
    if stages := protocol_of(run).stages:
        number = max(run.begun, 1)
        closed = len(run.closed_rounds) >= number
        return f"Round {number} of {len(stages)}: {'summing up' if closed else stages[number]}"
    least, most = run.study.rounds
    return f"Round {max(run.next_round - 1, 1)} of {'up to ' if least < most else ''}{most}"
