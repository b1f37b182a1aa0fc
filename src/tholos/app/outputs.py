"""Where a report goes, which names a file may have, and which files must not be written over."""

import os
from datetime import datetime
from pathlib import Path

from tholos.errors import InputError
from tholos.files.disk import PathLike
from tholos.files.inputs import input_refused, is_among, path_digests
from tholos.runs.events import Created
from tholos.runs.run import Run
from tholos.store import log
from tholos.store.database import home, open_database


def default_report_path(id: str) -> Path:
    return home() / "reports" / f"tholos-{id}.html"


def check_report_name(output: PathLike | None) -> None:
    if output is not None and not (path := Path(output).expanduser()).is_dir():
        check_suffix(path, [".html", ".md", ".docx"])


def check_suffix(path: Path, allowed: list[str]) -> None:
    if path.suffix.lower() not in allowed:
        raise InputError(f"Cannot write {path}: its name must end in {' or '.join(allowed)}.")


def check_not_input(output: PathLike | None, run: Run) -> None:
    """Refuse to write over a file that a stored run has read."""
    if output is None or not os.path.isfile(target := Path(output).expanduser()):  # noqa: PTH113
        return
    with open_database() as database, database.reading() as connection:
        created = next(log.read(connection, run.id)).event
    assert isinstance(created, Created)
    studies = [run.declared, run.study, *(amendment.after for amendment in run.amendments)]
    evidence = [each for study in studies for each in study.all_evidence() if os.path.isabs(each)]  # noqa: PTH117
    if path_digests([target])[0] in [*created.inputs, *path_digests(evidence)]:
        raise input_refused(target)
    # A name or a folder is weaker proof, so a file that may be the run's own export is exempt.
    older = target.stat().st_mtime <= datetime.fromisoformat(run.created_at).timestamp() + 0.001
    names = {name for round in run.rounds if round.imported for name in round.imported.sources}
    names |= {source.name for search in run.collection.searches for source in search.sources}
    if older and (is_among(target, evidence) or (target.name in names and not created.inputs)):
        raise input_refused(target)
