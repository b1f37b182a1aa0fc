"""A PDF of 1,000 full pages: how soon it can be searched, what the cache saves, and a search."""

import os
import random
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from pydoc_data.topics import topics
from statistics import median

from benchmarks.command import check, given_panel, run_study
from tests.evidence.documents import pdf
from tests.loopback import Loopback
from tholos.app.progress import Progress
from tholos.evidence import vectors
from tholos.evidence.index import Index
from tholos.evidence.library import Library
from tholos.models.embeddings import REPO, Embedder
from tholos.models.hub import cache_folder
from tholos.text.plain import one_line, sentences

PAGES, WORDS_A_PAGE, NEEDLE_PAGE = 1000, 500, 777
QUESTION = "Should the harbour ferry run on Sundays?"
NEEDLE = "The harbour ferry carried 4,100 passengers on Sundays."
# Real prose, which every Python has: its language reference.
PROSE = [s for s in sentences(one_line(" ".join(topics.values()))) if 8 < len(s.split()) < 40]


def write_report(path: Path) -> None:
    draw, pages = random.Random(0), []
    for number in range(1, PAGES + 1):
        text = NEEDLE if number == NEEDLE_PAGE else ""
        while len(text.split()) < WORDS_A_PAGE:
            text += f" {draw.choice(PROSE)}"
        pages.append(text)
    path.write_bytes(pdf(*pages))


def until_first_call(path: Path) -> float:
    """The whole command, from its start to a prompt that holds the one relevant page."""
    with Loopback() as server:
        study = {"question": QUESTION, "panel": given_panel(5), "rounds": 1}
        measured = run_study(study | {"evidence": [str(path)]}, server)
    if f"page {NEEDLE_PAGE}) {NEEDLE}" not in server.calls[0].prompt:
        sys.exit("The relevant page was not found.")
    return server.calls[0].arrived - measured.started


def index_of(path: Path) -> Index:
    library = Library(threading.Event())
    library.add_path(str(path))
    return library.index


def seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.monotonic()
    work(*arguments)
    return time.monotonic() - started


def embed_all(index: Index, embedder: Embedder) -> None:
    missing = vectors.recall(index, range(len(index.passages)))
    vectors.embed(index, missing, embedder, threading.Event())


def search(index: Index, embedder: Embedder, query: str) -> None:
    index.search(query, [range(len(index.passages))], 3, embedder.embed(query))


def with_empty_cache(folder: Path) -> None:
    Embedder(Progress(shown=False))
    usual = cache_folder(REPO)
    os.environ["THOLOS_CACHE"] = str(folder)
    shutil.copytree(usual, cache_folder(REPO), ignore=shutil.ignore_patterns("vectors.*"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        with_empty_cache(Path(folder))
        write_report(path := Path(folder, "report.pdf"))
        first_call, reading = until_first_call(path), seconds(index_of, path)
        cold = seconds(embed_all, index_of(path), Embedder(Progress(shown=False)))
        index, embedder = index_of(path), Embedder(Progress(shown=False))
        cached = seconds(embed_all, index, embedder)
    queries = (" ".join(random.Random(n).sample(PROSE, 2)) for n in range(100))
    times = sorted(1000 * seconds(search, index, embedder, query) for query in queries)
    met = [
        check(f"Reading and indexing {len(index.passages):,} passages", reading, 10, "s"),
        check("Start of the command to a prompt with evidence", first_call, 10, "s"),
        check(f"Embedding, cached over cold ({cold:.0f} s)", 100 * cached / cold, 2, "%"),
        check("A search with its query's embedding, median", median(times), 100, "ms"),
        check("The same, 95th percentile", times[94], 100, "ms"),
    ]
    sys.exit(not all(met))
