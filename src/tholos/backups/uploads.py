"""Put a backup's uploads in their place, which may not be where they were."""

import shutil
from pathlib import Path, PureWindowsPath

from tholos.files.disk import replacing
from tholos.runs.events import Amended, Event
from tholos.runs.run import Run
from tholos.store import log
from tholos.store.database import Database, uploads_of


def put_back(unpacked: Database, folder: Path, id: str) -> None:
    """Uploads never change, so this does no harm if the restore then fails."""
    source = folder / "uploads" / id
    if not source.is_dir():
        return
    uploads_of(id).mkdir(mode=0o700, parents=True, exist_ok=True)
    for path in filter(Path.is_file, source.rglob("*")):
        with replacing(uploads_of(id) / path.relative_to(source)) as scratch:
            shutil.copyfile(path, scratch)
    log.append_planned(unpacked, id, _moved_here)


def _moved_here(run: Run) -> list[Event]:
    """A study names its uploads by their full path. The Windows rules read either kind."""
    evidence = [
        str(uploads_of(run.id)) if PureWindowsPath(each).parts[-2:] == ("uploads", run.id) else each
        for each in run.study.evidence
    ]
    moved = run.study.model_copy(update={"evidence": evidence})
    return [Amended(study=moved)] if moved != run.study else []
