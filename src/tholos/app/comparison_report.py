"""A comparison of two runs, as blocks."""

from collections.abc import Callable
from itertools import zip_longest

from tholos.app.compare import ComparedRound, Comparison, Side
from tholos.documents.blocks import Block, Grid, Heading, Paragraph
from tholos.protocols.registry import protocol_named
from tholos.ratings.figures import NONE, fixed
from tholos.ratings.pools import pool_cell
from tholos.runs.usage import usage_line
from tholos.text.plain import count, listed

_FACTS: dict[str, Callable[[Side], str]] = {
    "Question": lambda side: side.question,
    "Protocol": lambda side: side.protocol,
    "Status": lambda side: side.status + (" (budget)" if side.stop_reason == "budget" else ""),
    "Panel": lambda side: listed(side.panel),
    "Models": lambda side: listed([*dict.fromkeys(m for r in side.rounds for m in r.models)]),
    "Rounds": lambda side: str(len(side.rounds)),
    "Feedback": lambda side: side.feedback if protocol_named(side.protocol).takes_feedback else "",
    "Prompts overridden": lambda side: listed([*side.prompts]),
    "Usage": lambda side: usage_line(side.usage),
}
_MEASURES = {
    "kendall_w": "Kendall's W",
    "spread": "Distance between panelists",
    "novelty": "Novelty",
}
_OUTCOMES = {"Different outcome": False, "Same outcome": True, "In one run": None}


def side_by_side(found: Comparison) -> list[Block]:
    sides = (found.a, found.b)
    names = [f"Run {side.id}" for side in sides]
    facts = [[name, *(fact(side) or NONE for side in sides)] for name, fact in _FACTS.items()]
    ends = [["Summary", *(side.conclusion or "None yet." for side in sides)]]
    points = zip_longest(found.a.points, found.b.points, fillvalue=NONE)
    ends += [[f"Point {n}", *pair] for n, pair in enumerate(points, 1)]
    rounds = [
        [f"Round {n}", _round(one), "The same." if n <= found.shared_rounds else _round(other)]
        for n, (one, other) in enumerate(zip_longest(found.a.rounds, found.b.rounds), 1)
    ]
    blocks: list[Block] = [Paragraph(_in_brief(found), "lead")]
    blocks += [Paragraph(side.lineage, label=f"{side.id}:") for side in sides if side.lineage]
    grids = {
        "Conclusions": ("Part", ends),
        "Items": ("Item", _items(found)),
        "Rounds": ("Round", rounds),
        "Settings": ("Setting", [row for row in facts if row[1:] != [NONE, NONE]]),
    }
    for title, (first, rows) in grids.items():
        blocks += [Heading(title), Grid([first, *names], rows, words=[1, 2])] if rows else []
    return blocks


def _in_brief(found: Comparison) -> str:
    shared = found.shared_rounds
    said = f"The runs share {count(shared, 'round')}." if shared else "The runs share no answers."
    if not (judged := [item.same for item in found.items if item.same is not None]):
        return said
    said += f" The outcome is the same on {sum(judged):,} of {count(len(judged), 'item')}."
    return said if all(judged) else f"{said} Two runs can differ by chance alone."


def _items(found: Comparison) -> list[list[str]]:
    rows: list[list[str]] = []
    for title, same in _OUTCOMES.items():
        own = [
            [item.text, pool_cell(item.kind, item.a), pool_cell(item.kind, item.b)]
            for item in found.items
            if item.same is same
        ]
        rows += [[title], *own] if own else []
    return rows


def _round(round: ComparedRound | None) -> str:
    if round is None:
        return "Not held."
    values = ((title, getattr(round, name)) for name, title in _MEASURES.items())
    measures = [f"{title}: {fixed(value)}." for title, value in values if value is not None]
    return " ".join([round.summary or "", *measures]).strip() or NONE
