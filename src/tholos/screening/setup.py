"""Store what the retrieval panel made of a collection, and have language models read on."""

from collections.abc import Mapping, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from tholos.app import start
from tholos.app.declare import check_keys, declare_fields
from tholos.app.trust import settle_trust
from tholos.errors import InputError
from tholos.models.catalog import look_up
from tholos.runs.events import Created, Event
from tholos.runs.run import Run, fold
from tholos.runs.screening.standings import unread
from tholos.runs.status import move
from tholos.runs.usage import Usage, usage_of
from tholos.screening.estimate import estimate
from tholos.screening.judge import ROLES
from tholos.study.fields import as_list
from tholos.study.schema import Study
from tholos.study.source import StudySource

DEFAULT_TOKENS = 1_000_000
"""The budget where none is given: from criteria alone, every record is contested."""
_UNTITLED = "Screening"


def declare(
    criteria: str, recall: float, seed: int | None, options: Mapping[str, Any], *, dry_run: bool
) -> Study:
    """`options` choose the language models, if any."""
    given = {name: value for name, value in options.items() if value not in (None, [], ())}
    fields = {"question": _UNTITLED, "screening": {"criteria": criteria, "recall": recall}}
    plain = StudySource(fields | {"protocol": "screen"}).study()
    if "model" not in given:
        if given:
            flag = min(given).removesuffix("_window").replace("_", "-")
            raise InputError(f"--{flag} is for language-model experts. Add --model.")
        return plain
    if not criteria:
        raise InputError("Language-model experts judge against criteria. Add --criteria.")
    roles = islice(cycle(ROLES), max(len(ROLES), len(as_list(given["model"]))))
    budget = {} if given.keys() & {"max_cost", "max_tokens"} else {"max_tokens": DEFAULT_TOKENS}
    experts = {"question": _UNTITLED, "panel": list(roles), "embeddings": False, "seed": seed}
    study = declare_fields(given | budget | experts)
    if not dry_run:
        settle_trust([study], given)
        check_keys(study)
    return study.model_copy(update={"protocol": "screen", "screening": plain.screening})


def unstored(study: Study, events: Sequence[Event]) -> Run:
    return fold("", "", [Created(release="", study=study, seed=0), *events])


def store(run: Run, events: Sequence[Event], inputs: Sequence[Path]) -> None:
    """Gives `run` its id. With models, it is left running."""
    if not run.study.model:
        (resting,) = move(run.status, "wait" if any(unread(run)) else "finish")
        events = [*events, resting]
        run.apply(resting)
    run.id = start.create(run.study, then=events, inputs=inputs)


def estimate_judging(run: Run) -> Usage | None:
    if not run.study.model:
        return None
    profiles = {ref: look_up(ref, run.study.context_window) for ref in run.study.models()}
    return usage_of(estimate(run, profiles))
