"""The workspace of backups, restores, erasures and deletions, and clearing up after a kill.

The workspace exists only while a process holds its lock. A workspace that nobody holds was left by
a kill, so names may still lie in it, in a half-written file, or in the database's own files.
"""

import glob
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import psutil
from filelock import FileLock

from tholos.errors import TholosError
from tholos.store.scrub import scrub

if TYPE_CHECKING:
    from tholos.store.database import Database

_DESTINATION = "destination"


@contextmanager
def workspace(home: Path, database: "Database") -> Iterator[Path]:
    """Yield an empty folder, to one caller at a time. Call it outside a transaction."""
    folder = _folder(home)
    try:
        folder.parent.mkdir(mode=0o700, exist_ok=True)
        with _lock(home):
            _clear(home, database)
            folder.mkdir(mode=0o700)
            try:
                yield folder
            finally:
                shutil.rmtree(folder, ignore_errors=True)
    except OSError as error:
        raise TholosError(
            f"Cannot use {error.filename or folder}: {error.strerror}. Check its disk's free space "
            "and its permissions."
        ) from None


def note_destination(folder: Path, path: Path) -> None:
    """Say in the workspace where a backup goes, so that a half-written one can be found."""
    (folder / _DESTINATION).write_bytes(os.fsencode(path.absolute()))


def clear_at_start(home: Path, database: "Database") -> None:
    """Clear up after killed processes. What is locked or fails is left for the next start."""
    with suppress(OSError, TholosError):  # A lock's timeout is an OSError too.
        _remove_partial_files(home)
        if _folder(home).exists():
            with _lock(home).acquire(blocking=False):
                _clear(home, database)


def _clear(home: Path, database: "Database") -> None:
    """Remove what a kill left. The caller holds the lock, so no backup is being written."""
    _remove_partial_files(home)
    for partial in (home / "backups").glob(".*.partial"):
        partial.unlink(missing_ok=True)
    if not (folder := _folder(home)).exists():
        return
    if (folder / _DESTINATION).exists():
        backup = Path(os.fsdecode((folder / _DESTINATION).read_bytes()))
        for partial in backup.parent.glob(f".{glob.escape(backup.name)}.*.partial"):
            partial.unlink(missing_ok=True)
    scrub(database)
    shutil.rmtree(folder)


def _remove_partial_files(home: Path) -> None:
    """Remove dead processes' partial files, which `files.disk.replacing` names by process id."""
    for folder in (home, home / "backups", home / "reports"):
        for partial in folder.glob(".*.partial"):
            writer = partial.name.split(".")[-2]
            if not (writer.isdecimal() and psutil.pid_exists(int(writer))):
                partial.unlink(missing_ok=True)


def _folder(home: Path) -> Path:
    return home / "backups" / ".workspace"


def _lock(home: Path) -> FileLock:
    return FileLock(home / "backups" / ".lock")
