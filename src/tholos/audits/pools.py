"""The first round's pooled answers beside the final ones, and beside a vote of equal cost."""

from pydantic import BaseModel

from tholos.audits.readings import (
    FEWEST_ITEMS,
    Figure,
    figure,
    first_rated,
    measured_items,
    pooled,
    readings_of,
    trials_of,
)
from tholos.ratings.figures import label
from tholos.ratings.pools import Pool, pool, same_outcome
from tholos.ratings.rounds import Table, latest_results
from tholos.runs.forks import Readings
from tholos.runs.run import Run
from tholos.stats.uncertainty import share_interval
from tholos.study.items import Item, Kind


class PooledItem(BaseModel):
    id: str
    text: str
    kind: Kind
    first: Pool
    final: Pool
    vote: Pool | None
    rerun: Pool | None
    """The final answer when the study was held again."""


class Vote(BaseModel):
    askings: int
    """How many times each persona answered the first round, the run's own included."""
    tokens: int
    run_tokens: int
    """The run's tokens, from its first round of items on."""


class Reruns(BaseModel):
    """The run against its rerun."""

    items: int
    same: int
    agreement: Figure
    """The share of items with the same outcome."""
    first_same: int
    """The same count, before any feedback."""


def askings_wanted(run: Run) -> int:
    """Return how many first rounds the whole deliberation would have paid for."""
    first = first_rated(run)
    assert first
    own = run.spending_by_round[first.number].tokens
    return max(round(_run_tokens(run) / own), 1) if own else len(run.closed_rounds)


def vote_of(run: Run) -> Vote | None:
    first, trials = first_rated(run), trials_of(run, "rerun", "vote")
    askings = min(askings_wanted(run), len(trials) + 1) if first and trials else 1
    if not first or askings < 2:
        return None
    # A rerun's first round has no bill of its own, and is the same request as the run's.
    own = run.spending_by_round[first.number].tokens
    spent = (t.input_tokens + t.output_tokens if t.kind == "vote" else own for t in trials)
    tokens = own + sum(list(spent)[: askings - 1])
    return Vote(askings=askings, tokens=tokens, run_tokens=_run_tokens(run))


def pooled_items(run: Run, tables: dict[int, Table]) -> list[PooledItem]:
    if not (first := first_rated(run)):
        return []
    vote, final, reruns = vote_of(run), latest_results(tables), trials_of(run, "rerun")
    askings: list[Readings] = []
    if vote:
        askings = [readings_of(run, first), *(t.first for t in trials_of(run, "rerun", "vote"))]
    return [
        PooledItem(
            id=item.id,
            text=label(item),
            kind=item.kind,
            first=pool(item, tables[first.number].items[item.id]),
            final=pool(item, final[item.id][1]),
            vote=pool(item, pooled(run, item, askings[: vote.askings])) if vote else None,
            rerun=pool(item, pooled(run, item, [reruns[0].last])) if reruns else None,
        )
        for item in measured_items(first)
    ]


def reruns_of(run: Run, items: list[PooledItem]) -> Reruns | None:
    """Compare the run with its rerun, leaving out the items that either has no answer to."""
    both = {each.id: each for each in items if each.final.n and each.rerun and each.rerun.n}
    if not both:
        return None
    same = sum(same_outcome(e.kind, e.final, e.rerun) for e in both.values() if e.rerun)
    again = trials_of(run, "rerun")[0].first

    def began_alike(item: Item) -> bool:
        return same_outcome(item.kind, both[item.id].first, pool(item, pooled(run, item, [again])))

    enough = len(both) >= FEWEST_ITEMS
    share = figure(share_interval(same, len(both))) if enough else Figure(estimate=same / len(both))
    first_same = sum(began_alike(i) for i in measured_items(first_rated(run)) if i.id in both)
    return Reruns(items=len(both), same=same, agreement=share, first_same=first_same)


def _run_tokens(run: Run) -> int:
    rounds = (round for round in run.closed_rounds if round.items)
    return sum(run.spending_by_round[round.number].tokens for round in rounds)
