"""Back the whole store up, and restore it. Both work beside a live server."""

from contextlib import closing
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from pydantic import BaseModel

from tholos.app.runs import remove_files
from tholos.backups import tables, uploads
from tholos.backups.later_changes import carry_over
from tholos.errors import InputError
from tholos.files.disk import PathLike
from tholos.store import leftovers, log
from tholos.store.backups import bundle, saved_copies
from tholos.store.database import Database, home, open_database


class Restored(BaseModel):
    runs: list[str]
    """Their ids, oldest first."""
    made_at: datetime
    previous: Path | None
    """A backup of the store as it was just before, unless it was empty."""
    notes: list[str]
    """What was not turned back, and what could not be known."""


def backup(file: PathLike) -> Path:
    """Write every run, with its people, drafts, mail and uploads, as they are at one moment.

    Only you can read the file. Given a folder, it is named for the time.
    """
    path = Path(file).expanduser()
    with open_database() as database, leftovers.workspace(home(), database) as workspace:
        path = _dated(path, "tholos") if path.is_dir() else _replaceable(path)
        with database.reading() as connection:
            ids = tables.snapshot(connection, workspace / bundle.STORE)
        leftovers.note_destination(workspace, path)
        bundle.pack(path, workspace / bundle.STORE, ids)
    return path


def restore(file: PathLike) -> Restored:
    """Replace the whole store with a backup, and keep a backup of what it held.

    Withdrawals, erasures and revoked links stand, and no mail is sent twice. A file that cannot be
    used raises `InputError`, with nothing changed.
    """
    path = Path(file).expanduser()
    with open_database() as database, leftovers.workspace(home(), database) as workspace:
        manifest = bundle.unpack(path, workspace)
        with closing(Database(workspace / bundle.STORE)) as unpacked:
            tables.check(unpacked, manifest, path)
            # One lock from the copy to the commit, so that no acknowledged write falls between.
            with database.writing() as live:
                before = tables.snapshot(live, workspace / "before.db")
                previous = _dated(saved_copies.folder(), saved_copies.STEM) if before else None
                if previous:
                    bundle.pack(previous, workspace / "before.db", before)
                ids = [row.id for row in reversed(log.newest_first(unpacked))]
                for id in ids:
                    uploads.put_back(unpacked, workspace, id)
                notes = carry_over(live, unpacked)
                with unpacked.reading() as source:
                    tables.replace(source, live)
        for id in set(before) - set(ids):
            remove_files(id)
        database.drop_deleted_pages()
    return Restored(runs=ids, made_at=manifest.made_at, previous=previous, notes=notes)


def _dated(folder: Path, stem: str) -> Path:
    stem += f"-{datetime.now(UTC):%Y%m%dT%H%M%SZ}"
    paths = (folder / f"{stem}{f'-{n}' if n > 1 else ''}.zip" for n in count(1))
    return next(path for path in paths if not path.exists())


def _replaceable(path: Path) -> Path:
    real = path.resolve()
    ours = real.parent == home().resolve() and real.name.startswith((bundle.STORE, "token"))
    if ours or (path.exists() and not path.is_file()):
        raise InputError(f"A backup cannot take the place of {path}. Choose another name.")
    return path
