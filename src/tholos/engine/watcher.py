"""Whoever follows a run as it advances: a terminal, or the web app."""

from typing import Protocol

from tholos.runs.entries import Key
from tholos.runs.events import Event
from tholos.runs.run import Run


class Watcher(Protocol):
    """`notice` and `transfer` may be called from any thread."""

    @property
    def wants_previews(self) -> bool:
        """Whether anyone looks at previews. Streaming costs more, so it is otherwise skipped."""

    def notice(self, text: str, style: str = "") -> None: ...
    def transfer(self, label: str, done: int, total: int) -> None: ...
    def event(self, run: Run, event: Event) -> None: ...

    def preview(self, key: Key, attempt: int, text: str) -> None:
        """Show the whole reply so far. It is never logged, and the attempt may yet fail."""
