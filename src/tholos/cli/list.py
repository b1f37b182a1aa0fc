"""The command `tholos list`."""

from datetime import datetime

import tholos
from tholos.cli import flags
from tholos.cli.output import print_json, say


def command(as_json: flags.Json = False) -> None:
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
    for run in runs:
        if not run.sweep:
            label = f"[{badge(run.parent, run.trial)}] " if run.parent else ""
            status: str = "queued" if run.queued else run.status
            lines.append((run.created_at, run.id, status, label + clip(run.question, 60)))
    for created_at, id, status, about in sorted(lines, key=lambda line: line[0], reverse=True):
        started = datetime.fromisoformat(created_at).astimezone()
        print(f"{id}  {started:%Y-%m-%d %H:%M}  {status:<11}  {about}")
