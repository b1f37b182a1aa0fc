"""The command `tholos delete`."""

import sys

import typer

import tholos
from tholos.cli import flags
from tholos.cli.output import print_json, say


def command(run: flags.RunName, yes: flags.Yes = False, as_json: flags.Json = False) -> None:
    """Remove a run and the forks that hold its people's answers, or a sweep with all its runs."""
    from tholos.app.runs import forks_with_answers
    from tholos.store.sweeps import names_a_sweep
    from tholos.sweeps.overview import overview_of
    from tholos.text.plain import clip, count

    asks = not yes and sys.stdin.isatty() and sys.stdout.isatty()
    if names_a_sweep(run):
        sweep = overview_of(run)
        if asks:
            typer.confirm(f"Delete sweep {sweep.id} and {count(sweep.total, 'run')}?", abort=True)
        tholos.delete(sweep.id)
        say(f"Sweep {sweep.id} is deleted, with its runs.")
        if as_json:
            print_json({"deleted": sweep.id})
        return
    result = tholos.show(run)
    if asks:
        also = _with_forks(forks_with_answers(result.id))
        typer.confirm(f"Delete run {result.id} ({clip(result.question, 60)}){also}?", abort=True)
    gone = tholos.delete(result.id)
    say(f"Run {result.id} is deleted{_with_forks(gone)}.")
    if as_json:
        print_json({"deleted": result.id} | ({"forks": gone} if gone else {}))
    if forks := [each.id for each in tholos.list_runs() if each.parent == result.id]:
        say(f"These forks stay, with the rounds that they kept: {', '.join(forks)}")


def _with_forks(ids: list[str]) -> str:
    return f", with the forks that hold its people's answers: {', '.join(ids)}" if ids else ""
