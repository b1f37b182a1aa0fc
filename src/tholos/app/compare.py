"""Set two stored runs side by side."""

from tholos.app.comparison import Comparison, comparison
from tholos.errors import InputError
from tholos.protocols.registry import protocol_of
from tholos.store import log


def compare(a: str, b: str) -> Comparison:
    """Two runs' settings, rounds, items and conclusions. Nothing is called."""
    first, second = log.load_named(a), log.load_named(b)
    if first.id == second.id:
        raise InputError(f"Both are run {first.id}. Name two runs; `tholos list` shows the ids.")
    for run in (first, second):
        if not protocol_of(run).has_rounds:
            raise InputError(
                f"Run {run.id} is a screening, which has no rounds to compare. For its verdicts: "
                f"tholos export {run.id} -o FILE.csv"
            )
    return comparison(first, second)
