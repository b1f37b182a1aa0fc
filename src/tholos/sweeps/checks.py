"""Read a sweep file into runs that are known to be runnable, and store them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tholos.app.declare import check_keys, given_options, runnable
from tholos.app.preflight import check_budget, check_readable
from tholos.files.disk import PathLike
from tholos.runs.events import Created
from tholos.runs.fold import fold
from tholos.store.database import open_database
from tholos.sweeps.cluster.start import open_queue
from tholos.sweeps.enrolment import Enrolled, enrol
from tholos.sweeps.plan import Plan, plan_sweep
from tholos.sweeps.source import read_sweep


def declare_sweep(file: PathLike, options: Mapping[str, Any]) -> Plan:
    return plan_sweep(read_sweep(Path(file).expanduser(), given_options(options)), runnable)


def check_plan(plan: Plan) -> None:
    """Refuse a sweep whose runs could read no evidence, or pay for no first call."""
    studies = plan.studies()
    for study in {tuple(study.all_evidence()): study for study in studies}.values():
        check_readable(study, str(plan.path))
    for study in studies:
        for budget in (study, plan.terms):
            unstored = fold("", "", [Created(release="", study=study, seed=0)])
            check_budget(unstored, budget.max_tokens, budget.max_cost)


def store_sweep(plan: Plan, *, for_workers: bool = False) -> Enrolled:
    """Nothing is called yet. `enrolling.to_do` then lists the runs for `advance_run`."""
    for study in plan.studies():
        if not for_workers:  # they have keys of their own
            check_keys(study)
    with open_database() as database:
        if for_workers:
            open_queue(database)
        return enrol(database, plan)
