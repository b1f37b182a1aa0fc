"""What commands print. Results go to standard output, and remarks to standard error."""

import json
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tholos.app.result import Result
    from tholos.app.trust import Trust

_MOST_ANSWERS_INDENTED = 10_000


def print_markdown(markdown: str) -> None:
    """Print Markdown, laid out on a terminal and left as it is in a pipe."""
    if not sys.stdout.isatty():
        print(markdown, flush=True)
        return
    from rich.console import Console
    from rich.markdown import Markdown

    console = Console()
    console.print(Markdown(markdown, hyperlinks=False), width=min(console.width, 100))


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))  # It is ASCII, so any encoding works.


def say(text: str) -> None:
    print(text, file=sys.stderr)


def on_a_terminal() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def confirm(question: str) -> bool:
    say(f"{question} [y/N]")  # Typer's own prompt would write to standard output.
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def trust_or_ask(flag: bool) -> "Trust":
    """Return the value of `--trust`. Without the flag, a user at a terminal is asked."""
    return confirm if on_a_terminal() and not flag else flag


def print_result_json(result: "Result") -> None:
    # The result is dumped directly, as dicts are slow for a survey's million answers.
    small = sum(len(round.answers) for round in result.rounds) < _MOST_ANSWERS_INDENTED
    print(result.model_dump_json(indent=2 if small else None, ensure_ascii=True))


def print_outcome(result: "Result", as_json: bool) -> None:
    from tholos.text.plain import escape_markdown

    if as_json:
        print_result_json(result)
    elif result.final_report:
        print_markdown(f"\n# {escape_markdown(result.question)}\n\n{result.final_report}\n")
    if result.report_path:
        say(f"Report: {result.report_path}")
