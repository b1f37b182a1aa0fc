"""The forks that an audit needs: their ids, their designs, and what they are likely to cost."""

import hashlib
from collections import Counter
from typing import Any, NamedTuple

from tholos.app.fork import Departure
from tholos.app.fork_design import Design
from tholos.audits.readings import closed_rounds, first_rated, measured_items
from tholos.audits.scope import scope
from tholos.models.catalog import look_up
from tholos.runs.entries import Key
from tholos.runs.events import Called
from tholos.runs.forks import TrialKind
from tholos.runs.run import Run, Spending
from tholos.store import log
from tholos.store.database import open_database
from tholos.study.schema import Rounds

_FEEDBACK_TOKENS = {"placebo": 40, "control": 10}
"""Beside each earlier answer."""


class Planned(NamedTuple):
    id: str
    """The same on every asking, so that an audit finds what it has paid for."""
    kind: TrialKind


def planned_trials(run: Run) -> list[Planned]:
    seen: Counter[str] = Counter()
    planned = []
    for kind in scope(run).trials:
        seen[kind] += 1
        # Only a rerun depends on how long the run went on.
        name = f"{run.id}/{kind}/{len(closed_rounds(run)) if kind == 'rerun' else seen[kind]}"
        planned.append(Planned(hashlib.sha256(name.encode()).hexdigest()[:10], kind))
    return planned


def departure(run: Run, trial: Planned) -> Departure:
    first = first_rated(run)
    number = (first.number if first else 1) + (trial.kind in ("placebo", "control"))
    # The placebo and its control share the run's seed, so that they differ in nothing else.
    seed = run.random(trial.id).getrandbits(31) if trial.kind in ("rerun", "vote") else None
    fields: dict[str, Any] = {"embeddings": False, "max_cost": None, "max_tokens": None}
    if seed is not None and run.study.seed is not None:
        fields["seed"] = seed
    if trial.kind != "rerun":
        fields |= {"rounds": Rounds(number, number), "quorum": 1}
        fields["feedback"] = {"placebo": "statistics", "control": "none"}.get(trial.kind, "full")
    elif run.stop_reason == "budget":
        held = len(closed_rounds(run))
        fields["rounds"] = Rounds(min(run.study.rounds.least, held), held)

    def design(same: Design) -> Design:
        return same._replace(study=same.study.model_copy(update=fields))

    items = measured_items(first) if trial.kind in ("placebo", "control") else []
    return Departure(number, design, trial=trial.kind, items=items, seed=seed)


def answered_calls(id: str, since: int) -> list[tuple[Key, int, int]]:
    """From round `since` on, each with the tokens that it read and wrote."""
    with open_database() as database, database.reading() as connection:
        return [
            (event.key, event.input_tokens, event.output_tokens)
            for _, event in log.read(connection, id)
            if isinstance(event, Called) and not event.error and event.key.round >= since
        ]


def likely_costs(run: Run) -> dict[TrialKind, Spending]:
    """From the run's own calls, without those that failed."""
    first = first_rated(run) or run.rounds[0]
    costs: dict[TrialKind, Spending] = {kind: Spending() for kind in scope(run).trials}
    if not costs:
        return costs
    calls = answered_calls(run.id, first.number)
    models = {run.panel[n].id: run.study.seat_model(n) for n in run.study.model_seats()}
    profiles = {ref: run.profiles.get(str(ref)) or look_up(ref) for ref in run.study.models()}
    opening = [call for call in calls if call[0].round == first.number and call[0].panelist]
    answers = len(models) * len(first.item_ids())
    recalled = sum(written for _, _, written in opening) / answers
    for kind, cost in costs.items():
        for key, read, written in calls if kind == "rerun" else opening:
            if kind in _FEEDBACK_TOKENS:
                items = max(answers / len(opening), 1)
                read += round(items * (recalled + _FEEDBACK_TOKENS[kind]))
            profile = profiles[models.get(key.panelist, run.study.facilitator_model)]
            cost.add(read, written, profile.cost(read, written))
    return costs
