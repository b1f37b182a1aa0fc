"""`worker`."""

import gc
import signal
from contextlib import suppress
from typing import Annotated

import typer


class _Terminated(KeyboardInterrupt):
    """Handled as Ctrl-C is, but no failure to a service manager."""


def worker(
    concurrency: Annotated[
        int, typer.Option(metavar="N", help="The most calls in flight, over all its runs.")
    ] = 16,
    patience: Annotated[
        float,
        typer.Option(metavar="SECONDS", help="How long it may be silent before it is replaced."),
    ] = 30,
) -> None:
    """Advance the runs that `sweep --queue` has queued. Needs PostgreSQL."""
    from tholos.sweeps.cluster import start

    gc.set_threshold(100_000)  # it runs for weeks, so what failed calls leave must not pile up
    signal.signal(signal.SIGTERM, _terminate)
    with suppress(_Terminated):
        start.worker(concurrency=concurrency, patience=patience)


def _terminate(*_: object) -> None:
    raise _Terminated
