"""The command `tholos pause`."""

import tholos
from tholos.cli import flags
from tholos.cli.output import print_result_json, say


def command(run: flags.RunName, as_json: flags.Json = False) -> None:
    """Stop a run after its calls in flight, to resume it later."""
    result = tholos.pause(run)
    say(f"Run {result.id} is paused. Continue with: tholos resume {result.id}")
    if as_json:
        print_result_json(result)
