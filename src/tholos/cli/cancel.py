"""The command `tholos cancel`."""

import tholos
from tholos.cli import flags
from tholos.cli.output import print_result_json, say


def command(run: flags.RunName, as_json: flags.Json = False) -> None:
    """End a run for good, and keep what it has logged."""
    result = tholos.cancel(run)
    say(f"Run {result.id} is cancelled.")
    if as_json:
        print_result_json(result)
