"""Read web pages, and find them. Everything here blocks, and may be called from many threads."""

import re
import tempfile
import threading
import time
from functools import lru_cache
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from tholos.errors import InputError
from tholos.evidence import websearch
from tholos.evidence.fetch import Fetched, fetch
from tholos.files.documents import KINDS, UNSUPPORTED, Kind, read_pages
from tholos.files.pages import Page, Unreadable

_MOST_TRIES = 4
_LONGEST_WAIT_SECONDS = 5
_MEDIA: dict[str, Kind] = {
    "application/pdf": "pdf",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": "word",
    "application/xhtml+xml": "article",
    "text/html": "article",
    "text/markdown": "markdown",
}


@lru_cache(maxsize=32)
def read_url(url: str, *, named: bool, run: str) -> list[Page]:
    """Return a page's text. It is cached for `run` alone, since a new run must see changes."""
    fetched = fetch(url, named=named)
    if fetched.status != 200:
        raise Unreadable(f"the server answered with status {fetched.status}")
    charset = re.search(r"charset=\"?([\w-]+)", fetched.headers.get("content-type", ""), re.I)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "page")
        path.write_bytes(fetched.body)
        return list(read_pages(path, _kind(url, fetched), charset[1] if charset else None))


def _kind(url: str, fetched: Fetched) -> Kind:
    media = fetched.headers.get("content-type", "").partition(";")[0].strip().lower()
    kind = _MEDIA.get(media) or KINDS.get(PurePosixPath(urlsplit(url).path).suffix.lower())
    if kind:
        return kind
    if fetched.body[:100].lstrip().lower().startswith((b"<!doctype html", b"<html")):
        return "article"
    if media == "text/plain" or fetched.body.startswith(b"%PDF-"):  # The reader detects PDF.
        return "text"
    raise Unreadable(UNSUPPORTED)


class WebSearch:
    def __init__(self, engine: str) -> None:
        self.engine = engine
        self._retry_lock = threading.Lock()
        self._refusal: str | None = None

    def find(self, query: str) -> list[websearch.Hit]:
        """Raises `InputError`. An engine that has refused is not asked again."""
        reply = self._ask(query)
        if reply.status == 429:
            with self._retry_lock:  # Some plans allow one search a second.
                for _ in range(_MOST_TRIES - 1):
                    if reply.status == 429 and not self._refusal:
                        time.sleep(_seconds_to_wait(reply))
                        reply = self._ask(query)
        if reply.status == 200:
            return websearch.hits(self.engine, reply.body)
        problem = websearch.advice(self.engine, reply.status)
        if reply.status < 500:
            self._refusal = problem
        raise InputError(problem)

    def _ask(self, query: str) -> Fetched:
        if self._refusal:
            raise InputError(self._refusal)
        url, headers = websearch.request(self.engine, query)
        # A redirect would take Brave's key along.
        return fetch(url, named=True, headers=headers, follow=self.engine != "brave")


def _seconds_to_wait(reply: Fetched) -> float:
    """Read the wait from the headers. Brave lists one for each limit, the shortest first."""
    asked = reply.headers.get("retry-after") or reply.headers.get("x-ratelimit-reset", "")
    seconds = re.match(r"\d{1,9}", asked)
    return min(int(seconds[0]) if seconds else 1, _LONGEST_WAIT_SECONDS)
