"""The command `tholos prompts`."""

from typing import Annotated

import typer

from tholos.errors import InputError


def command(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Print this one.")] = None,
) -> None:
    """List the prompt templates and their variables, or print one."""
    from tholos.panels.templates import SHARED, VARIABLES, default_source
    from tholos.study.source import unknown

    if name is None:
        for each, variables in {"(all of them)": SHARED, **VARIABLES}.items():
            print(f"{each:<15}{', '.join(variables)}".rstrip())
    elif name in VARIABLES:
        print(default_source(name, guided=False), end="")
    else:
        raise InputError(f"{name}: {unknown(name, 'prompt', list(VARIABLES))}")
