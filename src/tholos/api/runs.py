"""Look at stored runs, and stop or remove them. A run is an id, a prefix of one, or "last"."""

import shutil

from tholos.api.outputs import default_report_path
from tholos.record.events import StatusChanged
from tholos.results.result import Result, RunSummary, result_of
from tholos.store import log, sweeps
from tholos.store.database import Database, open_database, uploads_of


def list_runs() -> list[RunSummary]:
    """Every stored run, newest first."""
    with open_database() as database:
        with database.reading() as connection:
            sweep_of = sweeps.sweeps_by_run(connection)
        return [
            RunSummary.model_validate(
                {**row._asdict(), "status": log.status_of(row), "queued": log.awaits_a_worker(row)}
                | {"sweep": sweep_of.get(row.id)}
            )
            for row in log.newest_first(database)
        ]


def show(run: str) -> Result:
    """A run's result so far."""
    return result_of(log.load_named(run))


def pause(run: str) -> Result:
    """Let the calls in flight finish, and start no more until `resume`."""
    with open_database() as database:
        id = log.find(database, run)
        log.change_status(database, id, StatusChanged(status="paused"), only_from=["running"])
    return show(id)


def cancel(run: str) -> Result:
    """End a run for good. What it has logged stays."""
    unfinished = ["running", "waiting", "paused", "failed"]
    with open_database() as database:
        id = log.find(database, run)
        log.change_status(database, id, StatusChanged(status="cancelled"), only_from=unfinished)
    return show(id)


def delete(run: str) -> None:
    """Remove a run from the store, with its audit's forks. Other forks, and files that were
    written elsewhere, stay. Given a sweep's id, remove it with all its runs."""
    with open_database() as database:
        if sweeps.names_a_sweep(run):
            _delete_sweep(database, run)
            return
        id = log.find(database, run)
        trials = [row.id for row in log.family(database, id) if row.parent == id and row.trial]
        for each in [*trials, id]:
            log.delete(database, each)
            remove_files(each)


def _delete_sweep(database: Database, name: str) -> None:
    with database.reading() as connection:
        id = sweeps.find(connection, name).id
    gone = set(sweeps.delete(database, id))
    trials = [row.id for row in log.newest_first(database) if row.parent in gone and row.trial]
    for each in trials:
        log.delete(database, each)
    for each in [id, *gone, *trials]:
        remove_files(each)
    default_report_path(id).with_suffix(".csv").unlink(missing_ok=True)


def remove_files(id: str) -> None:
    """Those that THOLOS_HOME holds for a run that has left the store."""
    default_report_path(id).unlink(missing_ok=True)
    shutil.rmtree(uploads_of(id), ignore_errors=True)
