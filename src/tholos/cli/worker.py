"""The command `tholos worker`."""

import gc
import signal
from contextlib import suppress
from typing import Annotated

import typer

import tholos


class _Terminated(KeyboardInterrupt):
    """Stops the worker as Ctrl-C does, but with status 0, as a service manager expects."""


def command(
    concurrency: Annotated[
        int, typer.Option(metavar="N", help="The most calls in flight, over all its runs.")
    ] = 16,
    patience: Annotated[
        float,
        typer.Option(metavar="SECONDS", help="How long it may be silent before it is replaced."),
    ] = 30,
) -> None:
    """Advance the runs that `sweep --queue` has queued. Needs PostgreSQL."""
    gc.set_threshold(100_000)  # A worker runs for weeks, so garbage must not pile up.
    signal.signal(signal.SIGTERM, _terminate)
    with suppress(_Terminated):
        tholos.worker(concurrency=concurrency, patience=patience)


def _terminate(*_: object) -> None:
    raise _Terminated
