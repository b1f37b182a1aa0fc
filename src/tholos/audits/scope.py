"""Which of an audit's trials a run allows, and why not the others."""

from typing import NamedTuple

from tholos.audits.pools import askings_wanted
from tholos.audits.readings import first_rated, measured_items
from tholos.panels.lineage import models_in
from tholos.protocols.registry import protocol_of
from tholos.runs.forks import TrialKind
from tholos.runs.run import Run

_ONLY_ITS_OWN = "so the audit made no calls, and reads only the run's own answers."


class Scope(NamedTuple):
    trials: list[TrialKind]
    """In the order of running, so that a budget goes first on conformity."""
    limits: list[str]


def scope(run: Run) -> Scope:
    if reason := _why_no_calls(run):
        return Scope([], [f"{reason}, {_ONLY_ITS_OWN}"])
    conformity: list[TrialKind] = ["placebo", "control"]
    if not (first := first_rated(run)):
        why = "Answers in words cannot be pooled, so there is no vote, rerun or count of voices."
        return Scope(conformity, [f"{why} For those, draw statements to rate with --distill."])
    if any(seat.kind == "human" for seat in run.ever_seated):
        why = "An audit asks people nothing, so there is no vote or rerun"
        return Scope(conformity, [f"{why}, and conformity is that of the personas alone."])
    if _models_changed(run, first.number):
        why = "The models changed after the first answers, so there is no vote or rerun"
        return Scope(conformity, [f"{why}, and conformity is that of the later models."])
    votes: list[TrialKind] = ["vote"] * (askings_wanted(run) - 2)  # the run and the rerun give two
    return Scope([*conformity, "rerun", *votes], _unlike_its_rerun(run, first.number))


def _models_changed(run: Run, first: int) -> bool:
    """Trials ask today's models. Their answers cannot be pooled with those of others."""
    now = {run.panel[n].id: run.study.seat_model(n).label for n in run.study.model_seats()}
    return any(now.get(id, then) != then for id, then in models_in(run, first).items())


def _unlike_its_rerun(run: Run, first: int) -> list[str]:
    """A rerun is a fork from round `first`, so it has the run's latest settings throughout."""
    ways = []
    if any(note.round > first for note in run.notes):
        ways.append("has none of the notes for later rounds")
    if run.fork and run.fork.round > first and run.fork.changes:
        ways.append("has any settings that the fork changed from the start")
    said = f"The rerun may differ from the run by more than its seed: it {', and '.join(ways)}."
    return [said] * bool(ways)


def _why_no_calls(run: Run) -> str:
    study, first = run.study, first_rated(run)
    if run.imported or not study.model_seats():
        return "The panel has no personas to ask again"
    if not protocol_of(run).takes_feedback:
        return "Only a Delphi study has feedback that a placebo can stand in for"
    personas = {seat.id for seat in run.panel if seat.kind == "model"}
    began = run.panel_of(first or run.rounds[0])
    if personas != {seat.id for seat in began if seat.kind == "model"}:
        return "This fork changed the personas after their first answers"
    if first and not measured_items(first):
        return "No item is a rating, probability, quantity or choice"
    profiles = (run.profiles.get(str(study.seat_model(n))) for n in study.model_seats())
    if not first and any(profile and profile.guided for profile in profiles):
        return "In an open round a small model can change sides only for a claim that it is shown"
    return ""
