"""`tholos screen --simulate` beside ASReview's simulation, from the same two records."""

import json
import subprocess
import sys
import tempfile
import time

import numpy as np

from benchmarks.command import THOLOS, check
from benchmarks.reviews import Review, arguments, ask_asreview, at_least, print_table, read_reviews
from tholos.screening.retrieval.active import starting_pair
from tholos.screening.retrieval.stop_rule import work_saved

RECALL = 0.95
OURS = ["work saved", "seconds", "read at stop", "recall there", "trainings"]


def simulate(review: Review, seed: int) -> list[float]:
    flags = ["--simulate", "--keep-duplicates", "--seed", str(seed), "--json", "-o", "order.csv"]
    with tempfile.TemporaryDirectory() as folder:
        started = time.monotonic()
        command = [*THOLOS, "screen", review.path, *flags]
        done = subprocess.run(command, cwd=folder, capture_output=True, check=True)
        seconds = time.monotonic() - started
    result = json.loads(done.stdout)
    read, recall = result["stop"] / result["records"], result["found"] / result["relevant"]
    return [result["work_saved"], seconds, read, recall, result["trainings"]]


def simulate_asreview(python: str, review: Review, seed: int) -> list[float]:
    started = time.monotonic()
    order = ask_asreview(python, review, start=starting_pair(review.labels, seed))
    seconds = time.monotonic() - started
    found = np.r_[review.labels[order], np.zeros(len(review.labels) - len(order), bool)]
    return [work_saved(found, RECALL), seconds]


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("asreview", help="a Python that has ASReview")
    parser.add_argument("--seeds", type=int, default=3, help="starts for each collection")
    given = parser.parse_args()
    means, recalls = {}, []
    for review in read_reviews(given.data):
        runs = [
            simulate(review, seed) + simulate_asreview(given.asreview, review, seed)
            for seed in range(given.seeds)
        ]
        means[review.name] = np.mean(runs, axis=0)
        recalls += [run[3] for run in runs]
    mean = np.mean(list(means.values()), axis=0)
    print_table("", [*OURS, "ASReview's", "its seconds"], means | {"mean": mean})
    sparse = means["kitchenham"]
    print()
    met = [
        at_least("Work saved above ASReview's", mean[0] - mean[5], 0.02),
        at_least("The same on kitchenham", sparse[0] - sparse[5], 0),
        at_least(
            "Share of stops that reached the recall", np.mean(np.array(recalls) >= RECALL), 0.95
        ),
        check("Read before stopping", 100 * mean[2], 72, "%"),
        at_least("Times as fast as ASReview", mean[6] / mean[1], 3),
    ]
    sys.exit(not all(met))
