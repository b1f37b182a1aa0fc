"""`report`, `export` and `import`."""

from pathlib import Path
from typing import Annotated

import typer

import tholos
from tholos.cli import options as flags
from tholos.cli.output import print_result_json, say


def report(run: flags.RunName, output: flags.Report = Path()) -> None:
    """Write a run's report, as HTML, Word or Markdown."""
    say(f"Report: {tholos.write_report(run, output)}")


def export(
    run: flags.RunName,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help=".csv, .xlsx, .ris or .jsonl.")
    ],
) -> None:
    """Write a run's answers or records (.csv, .ris), with statistics (.xlsx), or log (.jsonl)."""
    say(f"Exported: {tholos.export(run, output)}")


def import_run(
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
