"""Every command, in the order that `--help` lists them."""

from typing import Annotated

import typer

from tholos.cli import (
    analyze,
    audit,
    backup,
    documents,
    fork,
    mcp,
    people,
    prompts,
    records,
    runs,
    say,
    screen,
    serve,
    show,
    start,
    sweep,
    worker,
)

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"tholos {version('tholos')}")
        raise typer.Exit


@app.callback()
def _tholos(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Put a question to a panel, in rounds, and learn what it agrees on and what it does not.

    Try: tholos delphi "How should our town run a community garden?"
    """


app.command("delphi")(start.starter("delphi"))
app.command("debate")(start.starter("debate"))
app.command("run")(start.starter("run"))
app.command("analyze")(analyze.analyze)
app.command("records")(records.records)
app.command("screen")(screen.screen)
app.command("sweep")(sweep.sweep)
app.command("worker")(worker.worker)
app.command("serve")(serve.serve)
app.command("mcp")(mcp.mcp)
app.command("list")(runs.list_runs)
app.command("show")(show.show)
app.command("say")(say.say)
app.command("extend")(say.extend)
app.command("panel")(say.panel)
app.command("people")(people.people)
app.command("pause")(runs.pause)
app.command("resume")(start.resume)
app.command("fork")(fork.fork)
app.command("compare")(fork.compare)
app.command("audit")(audit.audit)
app.command("cancel")(runs.cancel)
app.command("delete")(runs.delete)
app.command("report")(documents.report)
app.command("export")(documents.export)
app.command("import")(documents.import_run)
app.command("backup")(backup.backup)
app.command("restore")(backup.restore)
app.command("prompts")(prompts.prompts)
