"""`list`, `pause`, `cancel` and `delete`."""

import sys
from datetime import datetime
from typing import Annotated

import typer

import tholos
from tholos.cli import options as flags
from tholos.cli.output import print_json, print_result_json, say


def list_runs(as_json: flags.Json = False) -> None:
    """List the stored runs, newest first. A sweep's runs share one line, but for --json."""
    from tholos.panels.lineage import badge
    from tholos.sweeps.overview import list_sweeps
    from tholos.text.plain import clip

    runs = tholos.list_runs()
    if as_json:
        print_json([run.model_dump() for run in runs])
        return
    if not runs:
        say("There are no runs yet. Start one with `tholos delphi QUESTION`.")
    lines = [
        (s.created_at, s.id, s.standing, f"[sweep] {clip(s.name, 40)}: {s.progress}")
        for s in list_sweeps()
    ]
    for run in (run for run in runs if not run.sweep):
        about = f"[{badge(run.parent, run.trial)}] " * bool(run.parent) + clip(run.question, 60)
        lines.append((run.created_at, run.id, "queued" if run.queued else run.status, about))
    for created_at, id, status, about in sorted(lines, key=lambda line: line[0], reverse=True):
        started = datetime.fromisoformat(created_at).astimezone()
        print(f"{id}  {started:%Y-%m-%d %H:%M}  {status:<11}  {about}")


def pause(run: flags.RunName, as_json: flags.Json = False) -> None:
    """Stop a run after its calls in flight, to resume it later."""
    result = tholos.pause(run)
    say(f"Run {result.id} is paused. Continue with: tholos resume {result.id}")
    if as_json:
        print_result_json(result)


def cancel(run: flags.RunName, as_json: flags.Json = False) -> None:
    """End a run for good, and keep what it has logged."""
    result = tholos.cancel(run)
    say(f"Run {result.id} is cancelled.")
    if as_json:
        print_result_json(result)


def delete(
    run: flags.RunName,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask on a terminal.")] = False,
    as_json: flags.Json = False,
) -> None:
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
