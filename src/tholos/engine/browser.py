"""Fetch pages and search the web, on threads. Whatever goes wrong is only a warning."""

import asyncio
from functools import partial

from tholos.engine.shared_tasks import SharedTasks, warn_once
from tholos.engine.threads import in_thread
from tholos.errors import InputError
from tholos.evidence.chunks import passages_of
from tholos.evidence.index import Index
from tholos.evidence.web import WebSearch, read_url
from tholos.evidence.websearch import Hit, name_of
from tholos.files.pages import Page, Unreadable
from tholos.store.runner import Runner
from tholos.text.plain import clip

_AT_ONCE = 8
_MOST_PAGE_WARNINGS = 5
_MOST_PASSAGES_A_HIT = 400
_NOT_FETCHED = "Only the search engine's excerpt was read of"


class Browser:
    def __init__(self, runner: Runner, index: Index, tasks: SharedTasks) -> None:
        self._runner, self._index, self._tasks = runner, index, tasks
        engine = runner.run.study.search
        self._web = WebSearch(engine) if engine else None
        self._gate = asyncio.Semaphore(_AT_ONCE)

    async def fetch(self, url: str, *, named: bool) -> list[Page] | Unreadable:
        async with self._gate:
            try:
                return await in_thread(lambda: read_url(url, named=named, run=self._runner.run.id))
            except Unreadable as reason:
                return reason

    async def find(self, query: str) -> list[range]:
        """Return the index's rows for the pages that a web search finds, if the study has one."""
        if self._web is None:
            return []
        return await self._tasks.outcome(("query", query), partial(self._find, self._web, query))

    async def _find(self, web: WebSearch, query: str) -> list[range]:
        try:
            async with self._gate:
                hits = await in_thread(lambda: web.find(query))
        except InputError as error:
            problem = f"A web search through {name_of(web.engine)} failed: {error}"
            warn_once(self._runner, f"{problem.rstrip('.')}.")
            return []
        reading = (self._tasks.outcome(("hit", hit.url), partial(self._read, hit)) for hit in hits)
        return await asyncio.gather(*reading)

    async def _read(self, hit: Hit) -> range:
        pages = await self.fetch(hit.url, named=False)
        if isinstance(pages, Unreadable):
            given = sum(warning.startswith(_NOT_FETCHED) for warning in self._runner.run.warnings)
            if given < _MOST_PAGE_WARNINGS:
                warn_once(self._runner, f"{_NOT_FETCHED} {clip(hit.url, 200)}: {pages}.")
            pages = []
        return await in_thread(partial(self._add, hit, pages))

    def _add(self, hit: Hit, pages: list[Page]) -> range:
        passages = passages_of(hit.url, pages) or passages_of(hit.url, [Page(None, [hit.snippet])])
        return self._index.add(passages[:_MOST_PASSAGES_A_HIT])
