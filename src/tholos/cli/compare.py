"""The command `tholos compare`."""

from typing import Annotated

import typer

import tholos
from tholos.cli import flags
from tholos.cli.output import print_json, print_markdown


def command(
    first: Annotated[str, typer.Argument(metavar="A", help="An id, a prefix of one, or 'last'.")],
    second: Annotated[str, typer.Argument(metavar="B", help="Another.")],
    as_json: flags.Json = False,
) -> None:
    """Set two runs side by side: their settings, items, rounds and conclusions."""
    from tholos.app.comparison_report import side_by_side
    from tholos.documents.markdown import markdown

    comparison = tholos.compare(first, second)
    if as_json:
        print_json(comparison.model_dump(mode="json"))
    else:
        print_markdown(markdown(side_by_side(comparison)))
