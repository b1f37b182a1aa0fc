"""A parallel round of five, streamed to a debate's page by the real server. Median of five rounds.

The clock runs from the request for the round until the page's stream has shown its last turn.
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from statistics import median

import httpx2

from benchmarks.command import check, given_panel, serving
from tests.loopback import Loopback

LATENCY = 2.0
SEATS = 5
REPEATS = 5


def round_once(http: httpx2.Client, id: str, lines: Iterator[str], number: int) -> float:
    began, previews = time.monotonic(), 0
    http.post(f"/runs/{id}/rounds")
    while (line := next(lines)).count('"thumbs') < SEATS * number:
        previews += line == "event: preview"
    seconds = time.monotonic() - began
    if previews < SEATS:
        sys.exit(f"Round {number} was not streamed.")
    wait_until_finished(lines)
    return seconds / LATENCY


def wait_until_finished(lines: Iterator[str]) -> None:
    while "status finished" not in (line := next(lines)):
        if "status failed" in line:
            sys.exit("The run failed.")


def rounds(http: httpx2.Client) -> list[float]:
    study = {"question": "How should we run a garden?", "panel": given_panel(SEATS)}
    id = http.post("/api/runs", json=study | {"protocol": "debate", "rounds": 1}).json()["id"]
    with http.stream("GET", f"/runs/{id}/live") as stream:
        lines = stream.iter_lines()
        wait_until_finished(lines)
        return [round_once(http, id, lines, number) for number in range(2, REPEATS + 2)]


if __name__ == "__main__":
    with (
        Loopback(latency=LATENCY, words=200) as model,
        tempfile.TemporaryDirectory() as folder,
        serving(folder, "--model", "fake", "--base-url", model.url) as (_, http),
    ):
        ratios = rounds(http)
    sys.exit(not check("A streamed round of five, over one call", median(ratios), 1.15, "x"))
