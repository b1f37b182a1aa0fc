"""The command `tholos extend`."""

from functools import partial
from pathlib import Path

import tholos
from tholos.cli import flags
from tholos.cli.start import run_and_print


def command(run: flags.RunName, output: flags.Report = Path(), as_json: flags.Json = False) -> None:
    """Hold one more round, and conclude again."""
    run_and_print(partial(tholos.extend, run, output=output), as_json, last_round=True)
