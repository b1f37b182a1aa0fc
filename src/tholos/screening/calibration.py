"""Say in words what a screening's verdicts rest on, and how large a sample they need."""

import math

from tholos.ratings.figures import number
from tholos.runs.run import Run
from tholos.runs.screening.events import Calibration
from tholos.runs.screening.standings import models_of
from tholos.screening.limits import FEWEST_EXAMPLES
from tholos.text.plain import count

_MARGIN = 1.5
"""Samples are made this much larger, since one of just the expected size fails half the time."""


def shortfall(sample: Calibration) -> str:
    return (
        f"the random sample of {sample.size:,} holds {count(sample.relevant, 'relevant record')}, "
        f"and verdicts need {FEWEST_EXAMPLES} relevant and {FEWEST_EXAMPLES} irrelevant ones"
    )


def larger_sample(sample: Calibration, records: int) -> int:
    """Return the size at which the sample would likely hold enough records of each kind."""
    rarer = max(min(sample.relevant, sample.size - sample.relevant), 1)
    size = sample.size * max(FEWEST_EXAMPLES / rarer, 1) * _MARGIN
    return min(math.ceil(size / 10) * 10, records)


def is_unchecked(run: Run) -> bool:
    """Whether an older run set cut-offs from examples that it did not check were random."""
    collection = run.collection
    return collection.suggested_from is None and any(
        rating.reason.endswith("the cut-off") for rating in collection.ratings.values()
    )


def has_verdicts(run: Run) -> bool:
    """Whether the panel has set cut-offs."""
    sample = run.collection.calibration
    return sample.enough if sample else is_unchecked(run)


def panel_basis(run: Run) -> str:
    sample = run.collection.calibration
    if is_unchecked(run):
        return (
            "as recorded, by cut-offs from the examples that were given, with 80% confidence and "
            "no check that they were a random sample"
        )
    if not sample:
        return "the panel settled no record, as it had no random sample, and only suggested"
    if not sample.enough:
        return f"the panel settled no record, as {shortfall(sample)}"
    source = "the owner vouched for" if sample.vouched else "Tholos drew"
    return (
        f"by cut-offs from a random sample that {source}, of {count(sample.size, 'record')} with "
        f"{sample.relevant:,} relevant. Exclusions keep {number(sample.recall)}% of the relevant "
        "records with 95% confidence, and the panel calls records relevant only where the sample "
        "shows that most such calls are right"
    )


def models_basis(run: Run) -> str:
    """Say what the language models may settle, and why."""
    trial, sample = run.collection.trial, run.collection.calibration
    if not trial or not sample:
        named = (model for id in run.collection.judgements for model in models_of(run, id).values())
        if not all(named):
            return "Their agreement settled records as recorded, with no trial on a random sample."
        return (
            "They only advise until they have been tried on a random sample that holds "
            f"{FEWEST_EXAMPLES} relevant records of this collection."
        )
    kept = f"They kept {trial.kept:,} of the random sample's {trial.relevant:,} relevant records"
    if not trial.may_exclude:
        return f"{kept}, short of {number(sample.recall)}%, so they only advise."
    right = f"{trial.rightly_included:,} of the {trial.included:,} that they included"
    ending = "may include too" if trial.may_include else "only advise on including"
    return (
        f"{kept}, so they may exclude. Of its contested records, {right} were relevant, so they "
        f"{ending}."
    )
