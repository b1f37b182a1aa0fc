"""Who is asked in a round with people, who has answered, and what the run is waiting for."""

from tholos.runs.people import Planned
from tholos.runs.run import Round, Run


def open_round(run: Run) -> Round | None:
    """Return the round that takes people's answers. A pause or a failure does not stop them."""
    if not run.rounds or not run.study.has_people or run.status == "cancelled":
        return None
    return None if len(run.rounds) in run.fieldwork.collected else run.rounds[-1]


def plan_under_review(run: Run) -> Planned | None:
    plan = run.fieldwork.plans.get(run.next_round)
    over = run.stop_reason or run.status == "cancelled"
    return plan if plan and not plan.approved and not over else None


def is_invited(run: Run, number: int, panelist: str) -> bool:
    if run.fieldwork.left_in.get(panelist, number + 1) <= number:
        return False
    return run.fieldwork.plan_of(number).reinvite or run.rounds[number - 2].responded(panelist)


def invited(run: Run, number: int) -> list[str]:
    people = (seat.id for seat in run.panel if seat.kind == "human")
    return [id for id in people if is_invited(run, number, id)]


def quorum(run: Run, number: int) -> int:
    if not run.study.has_people:
        return run.study.answers_needed
    return run.study.quorum_among(len(invited(run, number)))


def has_finished(run: Run, number: int, panelist: str) -> bool:
    return panelist in run.fieldwork.finished.get(number, ())


def awaited(run: Run, number: int) -> list[str]:
    return [id for id in invited(run, number) if not has_finished(run, number, id)]
