"""Follow a run's log as it grows, whichever process writes it."""

import asyncio
from collections.abc import AsyncIterator
from typing import NamedTuple

from starlette.concurrency import run_in_threadpool

from tholos.app.background.activity import Preparation, Preview
from tholos.runs.entries import Key, Status
from tholos.runs.events import Event
from tholos.store import log
from tholos.store.liveness import has_runner
from tholos.web.site import Site
from tholos.web.sweeps.placement import with_workers

_BUSY_SECONDS = 0.05
_IDLE_SECONDS = 0.2


class News(NamedTuple):
    events: list[tuple[int, Event]]
    """Those since the last news, each after its sequence number."""
    status: Status
    stopped: bool
    """Nothing more will be logged until someone asks."""
    preparation: Preparation
    previews: dict[Key, Preview]
    """Every reply that is on its way, so far."""
    edition: str | None
    """When it changes, earlier events have been rewritten."""
    last_seq: int


async def follow(site: Site, id: str, after: int) -> AsyncIterator[News]:
    """Ends when the server does. Raises `InputError` once the run is deleted."""
    while not site.closing.is_set():
        news = await run_in_threadpool(_look, site, id, after)
        after = news.last_seq  # a restore can take it back
        yield news
        await asyncio.sleep(_IDLE_SECONDS if news.stopped else _BUSY_SECONDS)


def _look(site: Site, id: str, after: int) -> News:
    activity = site.scheduler.activity(id)
    activity.watch()
    previews = activity.previews  # before the log, so that a reply is always in one or the other
    with site.database.reading() as connection:
        row = log.run_row(connection, id)
        logged = log.read(connection, id, after) if row.last_seq > after else []
        events = [(seq, event) for seq, (_, event) in enumerate(logged, after + 1)]
        preparation = with_workers(connection, row) or activity.preparation
    status = site.scheduler.status(id, log.status_of(row))
    stopped = status != "running" and not has_runner(row)
    return News(events, status, stopped, preparation, previews, row.edition, row.last_seq)
