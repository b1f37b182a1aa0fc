"""Charts as inline SVG. They hold numbers and our own labels only, never a user's text."""

from collections.abc import Sequence
from typing import Any

from tholos.documents.blocks import Mark
from tholos.runs.run import Run

COLOURS = ["#2f7fd1", "#d9730d", "#2a9d6f", "#c2478f", "#7c62d6", "#b08c00", "#1a9bb0", "#d64f4f"]
_MOST_LINES = len(COLOURS)


def seat_colour(id: str) -> str:
    """By the id's number, so that it stays when the panel changes."""
    number = id.removeprefix("p")
    return COLOURS[(int(number) - 1) % len(COLOURS) if number.isdecimal() else 0]


def convergence_chart(run: Run, measure: str) -> str | None:
    """The panel's mean by round and, on a small panel, each panelist's line."""
    means, lines = [], []
    for round in run.rounds:
        if round.convergence is None or getattr(round.convergence, measure) is None:
            continue
        means.append({"round": round.number, "value": getattr(round.convergence, measure)})
        for seat in run.panel_of(round) if len(run.panel) <= _MOST_LINES else []:
            if position := round.convergence.panelists.get(seat.id):
                value = getattr(position, measure)
                lines.append(
                    {"round": round.number, "value": value, "colour": seat_colour(seat.id)}
                )
    if not means:
        return None
    import vl_convert

    return vl_convert.vegalite_to_svg(_spec(means, lines, len(run.rounds)))


def _spec(means: list[dict[str, Any]], lines: list[dict[str, Any]], rounds: int) -> dict[str, Any]:
    round_axis = {"title": "Round", "labelAngle": 0, "labelOverlap": True}
    return {
        "width": 200,
        "height": 150,
        "background": None,
        "config": {
            "view": {"stroke": None},
            "aria": False,
            "axis": {"domain": False, "ticks": False, "labelPadding": 6, "titleFontWeight": 400},
        },
        "encoding": {
            "x": {
                "field": "round",
                "type": "ordinal",
                "scale": {"domain": list(range(1, rounds + 1)), "padding": 0.3},
                "axis": round_axis,
            },
            "y": {
                "field": "value",
                "type": "quantitative",
                "axis": {"title": None, "tickCount": 4},
            },
        },
        "layer": [
            {
                "data": {"values": lines},
                "mark": {"type": "line", "point": {"size": 20}, "strokeWidth": 1.2},
                "encoding": {"color": {"field": "colour", "type": "nominal", "scale": None}},
            },
            {
                "data": {"values": means},
                # The page's text colour, so that the line shows in light and in dark.
                "mark": {"type": "line", "point": {"size": 50}, "strokeWidth": 3},
                "encoding": {"color": {"value": "currentColor"}},
            },
        ],
    }


def lanes(marks: Sequence[Mark]) -> list[float]:
    """How far down its line each mark sits, from 0 to 1, so that equal dots all show."""
    dots = [mark for mark in marks if mark.shape == "dot"]
    found = []
    for mark in marks:
        crowd = [dot for dot in dots if abs(dot.start - mark.start) < 0.02]
        found.append((crowd.index(mark) + 1) / (len(crowd) + 1) if mark in crowd else 0.5)
    return found


def ink_on(colour: str) -> str:
    red, green, blue = bytes.fromhex(colour[1:7])
    return "#fff" if 0.3 * red + 0.59 * green + 0.11 * blue < 130 else "#15181b"
