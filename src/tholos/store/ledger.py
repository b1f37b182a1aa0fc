"""One budget for all the runs of a sweep, whichever processes advance them.

A run spends only from an allowance that it has drawn, and gives back what is left when it lets
go. The sweep's row holds the sum, so no call reads another run's spending. A write locks the
run's row first, and then the sweep's.
"""

import math
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, bindparam, select

from tholos.runs.run import Spending
from tholos.store import log
from tholos.store.database import Database
from tholos.store.liveness import RUN_ROWS, has_runner
from tholos.store.tables import runs, sweep_runs, sweeps
from tholos.study.sweep import SweepLimits

_SHARE = select(sweep_runs).where(sweep_runs.c.run_id == bindparam("run"))
_SET_SHARE = sweep_runs.update().where(sweep_runs.c.run_id == bindparam("run"))
_TOTAL = (
    select(sweeps.c.terms, sweeps.c.tokens, sweeps.c.cost)
    .where(sweeps.c.id == bindparam("sweep"))
    .with_for_update(key_share=True)
)
_ADD_TO_TOTAL = (
    sweeps.update()
    .where(sweeps.c.id == bindparam("sweep"))
    .values(
        tokens=sweeps.c.tokens + bindparam("more_tokens"),
        cost=sweeps.c.cost + bindparam("more_cost"),
    )
)
_HOLDERS = RUN_ROWS.join_from(sweep_runs, runs).where(
    sweep_runs.c.sweep_id == bindparam("sweep"), sweep_runs.c.held
)


class Amount(NamedTuple):
    tokens: int = 0
    cost: float = 0.0

    def plus(self, other: "Amount", times: int = 1) -> "Amount":
        return Amount(self.tokens + times * other.tokens, self.cost + times * other.cost)

    def at_least(self, other: "Amount") -> "Amount":
        return Amount(max(self.tokens, other.tokens), max(self.cost, other.cost))


def spent(spending: Spending) -> Amount:
    return Amount(spending.tokens, spending.known_cost)


def draw(connection: Connection, run: str, least: Amount, wanted: Amount) -> Amount | None:
    """Make the run's whole allowance as near to `wanted` as the budget allows, and return it.

    Return None, and change nothing, if the allowance would be less than `least`.
    """
    share = connection.execute(_SHARE, {"run": run}).one()
    total = connection.execute(_TOTAL, {"sweep": share.sweep_id}).one()
    terms = SweepLimits.model_validate_json(total.terms)
    tokens = (terms.max_tokens or math.inf) - total.tokens + share.tokens
    cost = (terms.max_cost or math.inf) - total.cost + share.cost
    if least.tokens > tokens or least.cost > cost:
        return None
    granted = Amount(int(min(wanted.tokens, tokens)), min(wanted.cost, cost)).at_least(least)
    _book(connection, share, granted, held=True)
    return granted


def settle(connection: Connection, run: str, used: Amount, seq: int) -> None:
    """Give back all that the run has not `used` by its event `seq`."""
    _book(connection, connection.execute(_SHARE, {"run": run}).one(), used, held=False, seq=seq)


def recount(connection: Connection, run: Row[Any]) -> None:
    """Settle a run that has no runner from its log. A new epoch stops a runner that only froze."""
    log.update_run(connection, run.id, epoch=run.epoch + 1)
    settle(connection, run.id, spent(log.fold_row(connection, run).spending), run.last_seq)


def more_may_come(database: Database, sweep: str, run: str) -> bool:
    """Return whether other runs hold allowances, and give back those of dead runners."""
    with database.reading() as connection:
        holders = [row for row in connection.execute(_HOLDERS, {"sweep": sweep}) if row.id != run]
    for dead in (row for row in holders if not has_runner(row)):
        with database.writing(dead.id) as connection:
            if not has_runner(row := log.run_row(connection, dead.id)):
                recount(connection, row)
    return bool(holders)


def terms_of(connection: Connection, sweep: str) -> SweepLimits:
    """Return the sweep's limits. This locks the sweep's row, so call it within a write."""
    return SweepLimits.model_validate_json(connection.execute(_TOTAL, {"sweep": sweep}).one().terms)


def note_run_out(connection: Connection, sweep: str) -> None:
    noted = terms_of(connection, sweep).model_copy(update={"ran_out": True}).model_dump_json()
    connection.execute(sweeps.update().filter_by(id=sweep).values(terms=noted))


def _book(connection: Connection, share: Row[Any], amount: Amount, **others: object) -> None:
    connection.execute(_SET_SHARE, {"run": share.run_id, **amount._asdict(), **others})
    more = {"more_tokens": amount.tokens - share.tokens, "more_cost": amount.cost - share.cost}
    connection.execute(_ADD_TO_TOTAL, {"sweep": share.sweep_id, **more})
