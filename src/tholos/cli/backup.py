"""The command `tholos backup`."""

from pathlib import Path
from typing import Annotated

import typer

import tholos
from tholos.cli import flags
from tholos.cli.output import print_json, say


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Or a folder, for a dated name.")],
    as_json: flags.Json = False,
) -> None:
    """Write the whole store to one file, also while a server is running."""
    from tholos.store.database import open_database
    from tholos.text.plain import count

    with open_database() as database:
        path, stored = tholos.backup(file), len(tholos.list_runs())
    say(f"Backed up {count(stored, 'run')} from {database.name} to {path}")
    if not stored:
        say("Warning: that store is empty. Check THOLOS_HOME and THOLOS_DATABASE_URL.")
    if as_json:
        print_json({"path": str(path)})
