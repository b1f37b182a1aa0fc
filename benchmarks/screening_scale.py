"""`tholos screen` on 100,000 abstracts beside a plain pipeline."""

import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.analysis import Cost
from benchmarks.command import THOLOS, check
from benchmarks.reviews import Review, arguments, read_reviews
from tholos.text.plain import sentences

LABELS = 2000
PIPELINE = """
import csv
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

rows = list(csv.reader(open("records.csv", encoding="utf-8", newline="")))[1:]
labels = [label for _, label in csv.reader(open("labels.csv", newline=""))][1:]
matrix = TfidfVectorizer(ngram_range=(1, 2)).fit_transform(f"{t} {a}" for _, t, a in rows)
scores = LinearSVC().fit(matrix[: len(labels)], labels).decision_function(matrix)
with open("out.csv", "w", encoding="utf-8", newline="") as file:
    csv.writer(file).writerows([*rows[n], scores[n]] for n in (-scores).argsort())
"""


def made_up(reviews: list[Review], number: int) -> Iterator[tuple[str, str, bool]]:
    """Real records' sentences mixed, with coined words so that the vocabulary keeps growing."""
    draw = random.Random(0)
    real = [
        (title.split(), sentences(abstract), bool(label))
        for review in reviews[:3]
        for title, abstract, label in zip(
            review.titles, review.abstracts, review.labels, strict=True
        )
        if abstract
    ]

    def coined() -> str:
        return "".join(chr(97 + int(digit)) for digit in str(int(10 ** draw.uniform(2, 6.5))))

    for _ in range(number):
        (title, own, label), (other, more, _) = draw.sample(real, 2)
        words = " ".join(own[::2] + more[1::2]).split()
        for _ in range(len(words) // 20):
            words[draw.randrange(len(words))] = coined()
        yield " ".join([*title[::2], coined(), *other[1::2]]), " ".join(words), label


def write_files(folder: Path, records: list[tuple[str, str, bool]]) -> None:
    tables = {
        "records.csv": [("id", "title", "abstract"), *((n, *r[:2]) for n, r in enumerate(records))],
        "labels.csv": [("id", "label"), *((n, int(r[2])) for n, r in enumerate(records[:LABELS]))],
    }
    for name, rows in tables.items():
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)


def cost(command: list[str], folder: str) -> Cost:
    started = time.monotonic()
    process = subprocess.Popen(
        command,
        cwd=folder,
        env=os.environ | {"THOLOS_HOME": folder},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, used = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit("The screening failed.")
    peak = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Cost(time.monotonic() - started, used.ru_utime + used.ru_stime, peak)


if __name__ == "__main__":
    records = list(made_up(read_reviews(arguments(__doc__).parse_args().data), 100_000))
    screen = [*THOLOS, "screen", "records.csv", "--labels", "labels.csv", "-o", "out.csv"]
    screen.append("--random-sample")
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), records[:10_000])
        small = cost(screen, folder)
        write_files(Path(folder), records)
        large, plain = cost(screen, folder), cost([sys.executable, "-c", PIPELINE], folder)
    print(f"{'':<20}{'seconds':>10}{'of CPU':>10}{'MB':>10}")
    for name, each in {"10,000": small, "100,000": large, "The pipeline": plain}.items():
        print(f"{name:<20}" + "".join(f"{figure:>10.1f}" for figure in each))
    met = [
        check("Time against the pipeline's", large.seconds / plain.seconds, 1, "x"),
        check("Peak memory", large.peak_megabytes, 2000, "MB"),
        check("CPU from 10,000 to 100,000", large.cpu_seconds / small.cpu_seconds, 10, "x"),
        check(
            "Memory from 10,000 to 100,000", large.peak_megabytes / small.peak_megabytes, 10, "x"
        ),
    ]
    sys.exit(not all(met))
