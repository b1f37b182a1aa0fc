"""A sweep's result: what Python returns and `--json` prints. Each log is folded once, for it."""

from collections import Counter
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import Row

from tholos.app.result import RESULT_FORMAT
from tholos.runs.entries import Status, StopReason
from tholos.runs.run import Spending
from tholos.runs.usage import Usage, usage_of
from tholos.store import log, sweeps
from tholos.store.database import open_database
from tholos.study.sweep import Design, Question, labels
from tholos.sweeps.differences import Figure, differences, means, with_changes
from tholos.sweeps.estimate import total
from tholos.sweeps.metrics import Figures, ItemOutcome, is_whole, measure
from tholos.sweeps.overview import Overview, overview
from tholos.text.spoken import gist

CUT_SHORT = "cut short"


class SweepRun(BaseModel):
    id: str
    status: Status
    stop_reason: StopReason | None
    error: str | None
    condition: dict[str, str]
    question: str
    """The question's id."""
    repeat: int
    seed: int
    usage: Usage
    measures: Figures
    """Empty unless the run finished. A measure that is undefined has no key."""
    items: list[ItemOutcome] = Field([], exclude=True, repr=False)


class ConditionResult(BaseModel):
    label: str
    condition: dict[str, str]
    counts: dict[str, int]
    """How many of the condition's runs have each standing."""
    measures: dict[str, Figure]
    differences: dict[str, Figure]
    """The paired differences from the first condition."""


class SweepResult(Overview):
    format: int = RESULT_FORMAT
    seed: int
    repeats: int
    questions: list[Question] = Field(repr=False)
    conditions: list[ConditionResult] = Field(repr=False)
    runs: list[SweepRun] = Field(repr=False)
    warnings: list[str]
    usage: Usage
    report_path: Path | None = Field(None, exclude=True)
    table_path: Path | None = Field(None, exclude=True)


def sweep_result(name: str) -> SweepResult:
    runs, spending, warnings = [], Spending(), Counter[str]()
    with open_database() as database, database.reading() as connection:
        sweep = sweeps.find(connection, name)
        design = Design.model_validate_json(sweep.design)
        members = sweeps.members(connection, sweep.id)
        for member in members:
            run, question = log.fold_row(connection, member), design.questions[member.asked]
            figures, items = measure(run, question.answer) if is_whole(run) else ({}, [])
            gist.cache_clear()  # No other run has these sentences.
            runs.append(
                SweepRun(
                    id=run.id,
                    status=log.status_of(member),
                    stop_reason=run.stop_reason,
                    error=run.error,
                    condition=design.conditions[member.condition],
                    question=question.id,
                    repeat=member.repeat,
                    seed=run.seed,
                    usage=usage_of(run.spending),
                    measures=with_changes(figures),
                    items=items,
                )
            )
            spending = total([(spending, 1), (run.spending, 1)])
            warnings.update(run.warnings)
    return SweepResult(
        **dict(overview(sweep, Counter(map(sweeps.standing, members)))),
        seed=design.seed,
        repeats=design.repeats,
        questions=design.questions,
        conditions=_conditions(design, list(zip(members, runs, strict=True))),
        runs=runs,
        warnings=[text for text, _ in warnings.most_common(5)],
        usage=usage_of(spending),
    )


def _conditions(design: Design, runs: list[tuple[Row[Any], SweepRun]]) -> list[ConditionResult]:
    observed: list[dict[tuple[int, int], Figures]] = [{} for _ in design.conditions]
    counts, names = [Counter[str]() for _ in design.conditions], labels(design.conditions)
    for member, run in runs:
        cut_short = run.status == "finished" and not run.measures
        counts[member.condition][CUT_SHORT if cut_short else sweeps.standing(member)] += 1
        if run.measures:
            observed[member.condition][member.asked, member.repeat] = run.measures
    return [
        ConditionResult(
            label=names[place],
            condition=condition,
            counts=counts[place],
            measures=means(design, observed[place]),
            differences=differences(design, observed[place], observed[0]) if place else {},
        )
        for place, condition in enumerate(design.conditions)
    ]
