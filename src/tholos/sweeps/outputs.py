"""Write a sweep's report and its table."""

from pathlib import Path

from tholos.app.outputs import check_not_input, check_suffix, default_report_path
from tholos.documents.formats import document_bytes
from tholos.documents.tables import write_csv, write_excel
from tholos.files.disk import PathLike, replacing
from tholos.store import log, sweeps
from tholos.store.database import open_database
from tholos.sweeps.report import sweep_document
from tholos.sweeps.result import SweepResult
from tholos.sweeps.table import sweep_tables

TABLES = [".csv", ".xlsx"]


def write_sweep_report(result: SweepResult, output: PathLike) -> Path:
    path, document = Path(output).expanduser(), sweep_document(result)
    if path.is_dir():
        path /= default_report_path(result.id).name
    _check_not_input(path, result)
    content = document_bytes(document, path.suffix)
    with replacing(path) as scratch:
        scratch.write_bytes(content)
    return path


def write_sweep_table(result: SweepResult, output: PathLike) -> Path:
    path = Path(output).expanduser()
    check_suffix(path, TABLES)
    _check_not_input(path, result)
    if path.suffix.lower() == ".csv":
        write_csv(path, sweep_tables(result)["runs"])
    else:
        write_excel(path, sweep_tables(result))
    return path


def _check_not_input(path: Path, result: SweepResult) -> None:
    """A sweep's runs are all made from the same files, so the newest stands for them."""
    with open_database() as database:
        with database.reading() as connection:
            members = sweeps.members(connection, result.id)
        if members:
            check_not_input(path, log.load(database, max(members, key=lambda m: m.created_at).id))
