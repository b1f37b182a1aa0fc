"""From a decision to the next record's page, on the real server, with 10,000 records."""

import re
import sys
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

import httpx2

from benchmarks.command import check, serving
from benchmarks.reviews import arguments, read_reviews
from benchmarks.screening_scale import made_up, write_files

RECORDS = 10_000
TIMED = 60
READING_SECONDS = 0.3
"""Far quicker than any person."""


def read_on(http: httpx2.Client, address: str, labels: list[bool], records: int, pause: float):
    """Yields the milliseconds that each decision took."""
    html = http.get(address).text
    for _ in range(records):
        time.sleep(pause)
        id = re.search(r'name="record" value="(\d+)"', html)[1]
        form = {"record": id, "choice": "include" if labels[int(id)] else "exclude", "offered": ""}
        began = time.monotonic()
        html = http.post(address, data=form, follow_redirects=True).raise_for_status().text
        yield 1000 * (time.monotonic() - began)


if __name__ == "__main__":
    records = list(made_up(read_reviews(arguments(__doc__).parse_args().data), RECORDS))
    labels, met, decided = [label for *_, label in records], [], 0
    with tempfile.TemporaryDirectory() as folder, serving(folder) as (_, http):
        write_files(Path(folder), records)
        files = {"files": ("records.csv", Path(folder, "records.csv").read_bytes())}
        form = {"criteria": "Animal models of depression", "keep_duplicates": "on"}
        address = http.post("/screenings", data=form, files=files).headers["location"]
        for start in (0, 1000, 3000):
            list(read_on(http, address, labels, start - decided, 0))
            waits = list(read_on(http, address, labels, TIMED, READING_SECONDS))
            decided = start + TIMED
            name = f"From decision {start:,}: median {median(waits):.0f} ms, 95th percentile"
            met.append(check(name, quantiles(waits, n=20)[-1], 100, "ms"))
    sys.exit(not all(met))
