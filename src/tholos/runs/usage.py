"""The calls, tokens and cost that a run has used, or is estimated to use."""

from pydantic import BaseModel

from tholos.runs.run import Spending
from tholos.text.plain import count


class Usage(BaseModel):
    calls: int
    """Every attempt, failed ones included."""
    input_tokens: int
    output_tokens: int
    cost: float | None
    """US dollars at list prices. None where a model's price is unknown."""


def usage_of(spending: Spending) -> Usage:
    return Usage(
        calls=spending.calls,
        input_tokens=spending.input_tokens,
        output_tokens=spending.output_tokens,
        cost=None if spending.cost is None else round(spending.cost, 8),
    )


def usage_line(spending: Spending | Usage) -> str:
    cost = spending.cost
    price = "cost unknown" if cost is None else f"${cost:,.{4 if 0 < cost < 0.1 else 2}f}"
    return (
        f"{count(spending.calls, 'call')}, {spending.input_tokens:,} tokens in, "
        f"{spending.output_tokens:,} out, {price}"
    )
