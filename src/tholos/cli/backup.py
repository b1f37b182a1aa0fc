"""`backup` and `restore`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from tholos.cli import options as flags
from tholos.cli.output import print_json, say


def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Or a folder, for a dated name.")],
    as_json: flags.Json = False,
) -> None:
    """Write the whole store to one file, also while a server is running."""
    from tholos.app import runs
    from tholos.backups import api
    from tholos.store.database import open_database
    from tholos.text.plain import count

    with open_database() as database:
        path, stored = api.backup(file), len(runs.list_runs())
    say(f"Backed up {count(stored, 'run')} from {database.name} to {path}")
    if not stored:
        say("Warning: that store is empty. Check THOLOS_HOME and THOLOS_DATABASE_URL.")
    if as_json:
        print_json({"path": str(path)})


def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="From `tholos backup`.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask on a terminal.")] = False,
    as_json: flags.Json = False,
) -> None:
    """Replace the whole store with a backup, and keep a copy of what it held."""
    from tholos.app import runs
    from tholos.backups import api
    from tholos.text.plain import count

    if not yes and sys.stdin.isatty() and sys.stdout.isatty() and (stored := runs.list_runs()):
        typer.confirm(f"Replace the store's {count(len(stored), 'run')}?", abort=True, err=True)
    restored = api.restore(file)
    made_at = restored.made_at.astimezone()
    say(f"Restored {count(len(restored.runs), 'run')}, as of {made_at:%Y-%m-%d %H:%M}.")
    for note in restored.notes:
        say(note)
    if restored.previous:
        say(f"What the store held is in {restored.previous}")
        say("Restore that to undo this, or delete it once you are sure.")
    if as_json:
        print_json(restored.model_dump(mode="json"))
