"""How a study changed once it was under way."""

from typing import Literal

from tholos.runs.run import Amendment, Run
from tholos.study.schema import Study


def is_drafting(run: Run, amendment: Amendment) -> bool:
    """Whether the change came before round 1 of a study with people, while it was a draft."""
    return run.study.has_people and not amendment.opened


def as_planned(run: Run) -> Study:
    """Return the study that the first answers were given under."""
    return next((a.before for a in run.amendments if not is_drafting(run, a)), run.study)


def deviations(run: Run) -> list[Amendment]:
    """Return each change to the consensus rule after round 1 opened."""
    return [a for a in run.amendments if a.opened and a.before.consensus != a.after.consensus]


def change_of_length(run: Run) -> Literal["ended early", "extended", None]:
    """Say what the latest change to the round limit did, if there was one."""
    for each in reversed(run.amendments):
        before, after = each.before.rounds.most, each.after.rounds.most
        if before != after and not is_drafting(run, each):
            return "ended early" if after < before else "extended"
    return None


def at_its_limit(run: Run) -> str:
    """Return the words for why a study stopped that reached its round limit."""
    least, most = as_planned(run).rounds
    return {
        "ended early": "ended early by its owner",
        "extended": "having been extended on request",
        None: "as planned" if least == most else "at the round limit",
    }[change_of_length(run)]


def moment(amendment: Amendment) -> str:
    if amendment.opened > amendment.closed:
        return f"while round {amendment.opened} was open"
    return f"after round {amendment.closed}" if amendment.closed else "before any round closed"
