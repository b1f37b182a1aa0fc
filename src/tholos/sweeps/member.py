"""Advance one stored run of a sweep, under the sweep's budget and limits.

It needs only the run's id, so `tholos sweep` and a worker on another machine call it alike.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal

from tholos.engine.advance import advance
from tholos.engine.budget import Withheld
from tholos.engine.clients import Clients
from tholos.engine.watcher import Watcher
from tholos.errors import InputError
from tholos.models.names import check_key
from tholos.protocols.registry import steps_of
from tholos.runs.events import Amended, Called, Event
from tholos.runs.run import Run
from tholos.runs.status import move
from tholos.runs.steps import FINISH, Step
from tholos.store import ledger, log, sweeps
from tholos.store.database import open_database
from tholos.store.liveness import has_runner
from tholos.store.runner import Replaced, Runner, take_run
from tholos.study.sweep import SweepLimits
from tholos.sweeps import baseline, embedding_metrics
from tholos.sweeps.allowance import Allowance
from tholos.sweeps.estimate import estimate_run
from tholos.sweeps.shared_clients import SharedClients

Outcome = Literal["ended", "elsewhere", "no_budget", "model_down"]
"""`ended`: the run is not running, or has been deleted. `elsewhere`: another process has it.
After the other two it is left as it stands, for the sweep's next start."""


async def advance_run(
    id: str, shared: SharedClients, watcher: Watcher, worker: int | None = None
) -> Outcome:
    """A failed or paused run is left alone: starting the sweep again reopens it."""

    def heard(run: Run, event: Event) -> None:
        if isinstance(event, Called):
            shared.health.heard(event.model, replied=event.reply is not None)
        watcher.event(run, event)

    with open_database() as database:
        with database.reading() as connection:
            if (sweep := sweeps.sweep_of(connection, id)) is None:
                return "ended"
            row = log.run_row(connection, id)
        if row.status != "running":
            return "ended"
        if has_runner(row):
            return "elsewhere"
        owned = False
        try:
            with take_run(database, id, heard, worker) as runner:
                owned, terms = True, SweepLimits.model_validate_json(sweep.terms)
                if any(map(shared.health.is_down, runner.run.study.models())):
                    return "model_down"
                if not _made_ready(runner, terms):
                    return "ended"
                return await _advance(runner, sweep.id, terms, shared, watcher)
        except Replaced:
            return "elsewhere"
        except InputError:
            if owned:
                raise
            return "elsewhere"  # it was taken a moment ago


async def advance_alone(runner: Runner, sweep: str, terms: str, watcher: Watcher) -> None:
    """A run that is resumed by itself still draws on its sweep's budget."""
    async with SharedClients() as shared:
        outcome = await _advance(
            runner, sweep, SweepLimits.model_validate_json(terms), shared, watcher
        )
    if outcome == "no_budget":
        raise InputError(
            f"Run {runner.run.id} is part of sweep {sweep}, whose budget is used up. Run the sweep "
            "again with a larger --max-tokens or --max-cost."
        )


async def _advance(
    runner: Runner, sweep: str, terms: SweepLimits, shared: SharedClients, watcher: Watcher
) -> Outcome:
    run, models = runner.run, tuple(runner.run.study.models())
    clients = Clients(partial(shared.connect, terms), embedder=shared.embedder)
    protocol: Callable[[Run], Sequence[Step]] = partial(_steps, terms)
    allowance, estimate = Allowance(runner, sweep, shared.meters[models]), ledger.Amount()
    if terms.has_budget:
        clients = clients._replace(budget=lambda _: allowance)
        estimate = ledger.spent(estimate_run(run.study, terms))
    while run.status == "running":
        try:
            if terms.has_budget and not await allowance.admit(estimate):
                return "no_budget"
            await advance(runner, protocol, watcher, clients)
        except Withheld:
            continue  # other runs may yet give back enough
        finally:
            allowance.settle()
    if run.status == "failed":
        shared.health.run_failed(models)
    return "ended"


def _made_ready(runner: Runner, terms: SweepLimits) -> bool:
    """This may be another machine, or a later start, than the one that stored the run."""
    try:
        for model in runner.run.study.models():
            check_key(model)
    except InputError as error:
        runner.append(move("running", "fail", str(error)), if_status="running")
        return False
    study = runner.run.study.model_copy(update=terms.of_each_run)
    if study != runner.run.study:
        runner.append([Amended(study=study)])
    return True


def _steps(terms: SweepLimits, run: Run) -> Sequence[Step]:
    """The run's protocol, after the baseline and before the measures."""
    if terms.alone and not run.rounds and (asks := baseline.asks(run)):
        return asks
    steps = steps_of(run)
    return (embedding_metrics.steps(run) or steps) if FINISH in steps else steps
