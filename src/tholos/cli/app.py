"""Every command, in the order that `--help` lists them."""

from typing import Annotated

import typer

from tholos.cli import (
    analyze,
    auditing,
    backup,
    documents,
    forking,
    joining,
    mcp,
    people,
    prompts,
    records,
    running,
    runs,
    screen,
    serve,
    show,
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


app.command("delphi")(running.starter("delphi"))
app.command("debate")(running.starter("debate"))
app.command("run")(running.starter("run"))
app.command("analyze")(analyze.analyze)
app.command("records")(records.records)
app.command("screen")(screen.screen)
app.command("sweep")(sweep.sweep)
app.command("worker")(worker.worker)
app.command("serve")(serve.serve)
app.command("mcp")(mcp.mcp)
app.command("list")(runs.list_runs)
app.command("show")(show.show)
app.command("say")(joining.say)
app.command("extend")(joining.extend)
app.command("panel")(joining.panel)
app.command("people")(people.people)
app.command("pause")(runs.pause)
app.command("resume")(running.resume)
app.command("fork")(forking.fork)
app.command("compare")(forking.compare)
app.command("audit")(auditing.audit)
app.command("cancel")(runs.cancel)
app.command("delete")(runs.delete)
app.command("report")(documents.report)
app.command("export")(documents.export)
app.command("import")(documents.import_run)
app.command("backup")(backup.backup)
app.command("restore")(backup.restore)
app.command("prompts")(prompts.prompts)
