"""The command `tholos import`."""

from pathlib import Path
from typing import Annotated

import typer

import tholos
from tholos.cli import flags
from tholos.cli.output import print_result_json


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE.jsonl", help="From `tholos export`.")],
    trust: flags.Trust = False,
    as_json: flags.Json = False,
) -> None:
    """Add an exported log to the store."""
    result = tholos.import_run(file, trust=trust)
    if as_json:
        print_result_json(result)
    else:
        print(f"Imported run {result.id} ({result.status}).")
