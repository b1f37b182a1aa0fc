"""Every way in which a run's status may change. No other module builds `StatusChanged`."""

from typing import Literal

from tholos.runs.entries import Status
from tholos.runs.events import Event, StatusChanged, StoredStatus

Move = Literal[
    "pause", "wait", "finish", "fail", "cancel", "resume", "retry", "wake", "close", "reopen"
]

MOVES: dict[Move, tuple[set[StoredStatus], StoredStatus]] = {
    "pause": ({"running"}, "paused"),
    "wait": ({"running"}, "waiting"),
    "finish": ({"running"}, "finished"),
    "fail": ({"running"}, "failed"),
    "cancel": ({"running", "waiting", "paused", "failed"}, "cancelled"),
    # The user asks for more work. Even in a running run, failed steps are then tried again.
    "resume": ({"running", "waiting", "paused", "failed", "finished"}, "running"),
    # A sweep is started again, and takes up the runs that stopped short.
    "retry": ({"paused", "failed"}, "running"),
    # People have done their part. A run that is paused or has failed stays so.
    "wake": ({"waiting"}, "running"),
    # People have read enough of a screening, or go back to it.
    "close": ({"waiting"}, "finished"),
    "reopen": ({"finished"}, "waiting"),
}
"""For each move: the statuses that it may start from, and the one that it leads to."""


def move(status: Status, name: Move, error: str | None = None) -> list[Event]:
    """Return the event that makes the move, or [] where it is not allowed from `status`."""
    allowed, after = MOVES[name]
    stored = "running" if status == "interrupted" else status
    return [StatusChanged(status=after, error=error)] if stored in allowed else []
