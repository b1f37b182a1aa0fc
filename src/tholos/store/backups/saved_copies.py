"""The backups that restores keep in THOLOS_HOME, so that each can be undone."""

import shutil
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from tholos.errors import InputError
from tholos.store.backups import bundle
from tholos.store.database import Database, home

STEM = "before-restore"


def folder() -> Path:
    return home() / "backups"


def change_each(workspace: Path, change: Callable[[Database], bool]) -> None:
    """Apply `change` to each copy's store. It returns whether it changed anything."""
    for path in sorted(folder().glob(f"{STEM}-*.zip")):
        unpacked = workspace / path.stem
        with suppress(InputError):  # A damaged copy must not hold up the rest.
            manifest = bundle.unpack(path, unpacked)
            with closing(Database(unpacked / bundle.STORE)) as copy:
                copy.bring_up_to_date()
                changed = change(copy)
            if changed:
                bundle.pack_again(path, unpacked, manifest)
        shutil.rmtree(unpacked, ignore_errors=True)
