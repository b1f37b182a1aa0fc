"""The command `tholos restore`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import tholos
from tholos.cli import flags
from tholos.cli.output import print_json, say


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="From `tholos backup`.")],
    yes: flags.Yes = False,
    as_json: flags.Json = False,
) -> None:
    """Replace the whole store with a backup, and keep a copy of what it held."""
    from tholos.text.plain import count

    if not yes and sys.stdin.isatty() and sys.stdout.isatty() and (stored := tholos.list_runs()):
        typer.confirm(f"Replace the store's {count(len(stored), 'run')}?", abort=True, err=True)
    restored = tholos.restore(file)
    made_at = restored.made_at.astimezone()
    say(f"Restored {count(len(restored.runs), 'run')}, as of {made_at:%Y-%m-%d %H:%M}.")
    for note in restored.notes:
        say(note)
    if restored.previous:
        say(f"What the store held is in {restored.previous}")
        say("Restore that to undo this, or delete it once you are sure.")
    if as_json:
        print_json(restored.model_dump(mode="json"))
