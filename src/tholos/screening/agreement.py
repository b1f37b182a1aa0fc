"""How far two screeners agree, over the records that both have read."""

from collections import Counter

from tholos.runs.run import Run
from tholos.runs.screening.counts import Agreement
from tholos.runs.screening.events import Choice
from tholos.stats.kappa import cohen_kappa

CHOICES: tuple[Choice, ...] = ("include", "unsure", "exclude")


def agreement(run: Run) -> Agreement | None:
    if not run.collection.screeners:
        return None
    one, other = map(run.collection.decided_by, run.collection.screeners)
    pairs = Counter((one[id].choice, other[id].choice) for id in one if id in other)
    table = [[pairs[row, column] for column in CHOICES] for row in CHOICES]
    kappa, interval = cohen_kappa(table) or (None, None)
    agreed = sum(pairs[choice, choice] for choice in CHOICES)
    return Agreement(
        records=pairs.total(), agreed=agreed, kappa=kappa, interval=interval, table=table
    )
