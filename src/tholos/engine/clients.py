"""What a run calls models with. By default it has its own; the runs of a sweep share them."""

from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING, NamedTuple

from tholos.engine.budget import Budget
from tholos.engine.connections import Connection, open_connection
from tholos.engine.embeddings import load_embedder
from tholos.models.hub import Listener
from tholos.models.names import ModelRef
from tholos.runs.run import Run

if TYPE_CHECKING:
    from tholos.models.embeddings import Embedder

Connect = Callable[[AsyncExitStack, Run, ModelRef, Listener], Awaitable[Connection]]


class Clients(NamedTuple):
    connect: Connect = open_connection
    """The stack closes when the run lets go."""
    budget: Callable[[Run], Budget] = Budget
    embedder: Callable[[Listener], "Embedder"] = load_embedder
    """Called on a thread."""


OWN_CLIENTS = Clients()
