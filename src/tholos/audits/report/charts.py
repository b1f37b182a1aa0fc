"""An audit's charts."""

from collections.abc import Mapping, Sequence

from tholos.audits.conformity import Conformity
from tholos.audits.movement import Mover
from tholos.audits.pools import PooledItem
from tholos.audits.readings import Figure
from tholos.audits.report.findings import share, voices_figure
from tholos.audits.voices import Voices
from tholos.documents.blocks import Chart, Line, Mark
from tholos.ratings.figures import percent
from tholos.ratings.report.plots import Axis
from tholos.study.items import Item

_GREY, _TEAL, _ORANGE, _BLUE, _SPAN = "#9aa5a3", "#17877a", "#b8520a", "#1f62ad", "#88888866"
_POOLS = {"first": _GREY, "final": _TEAL, "vote": _ORANGE, "rerun": _BLUE}
_SHARE = Axis(0, 1, share)


def pools(
    items: Sequence[Item], pooled: Sequence[PooledItem], columns: Mapping[str, str]
) -> list[Chart]:
    """One for each scale. Quantities and choices share none, so the table alone has them."""
    lines: dict[Axis, list[Line]] = {}
    for item, each in zip(items, pooled, strict=True):
        if item.kind in ("rating", "probability"):
            axis = Axis(item.scale.low, item.scale.high) if item.scale else Axis(0, 1, percent)
            medians = {name: getattr(each, name).median for name in columns.values()}
            dots = [_dot(axis, at, _POOLS[name]) for name, at in medians.items() if at is not None]
            lines.setdefault(axis, []).extend([Line(each.text, dots)] if dots else [])
    legend = _legend({title: _POOLS[name] for title, name in columns.items()})
    return [Chart("Medians.", own, axis.ticks(), legend) for axis, own in lines.items() if own]


def movers(found: Sequence[Mover]) -> list[Chart]:
    lines = []
    for mover in found:
        moved = mover.moved / mover.paired
        towards = moved if mover.towards is None else mover.towards / mover.paired
        marks = [Mark("bar", 0, towards, _TEAL), Mark("bar", towards, moved, _GREY)]
        lines.append(Line(mover.title, marks, share(moved)))
    keys = {"Towards the panel": _TEAL, "Otherwise": _GREY} if found[0].towards is not None else {}
    legend = [(name, Mark("bar", 0, 0, colour)) for name, colour in keys.items()]
    chart = Chart("The share of answers that changed.", lines, _SHARE.ticks(), legend)
    return [chart] if any(mover.moved for mover in found) else []


def conformity(found: Conformity) -> list[Chart]:
    assert found.effect
    lowest = min(found.effect.low or 0, *(min(p.placebo, p.control) for p in found.panelists))
    axis = _SHARE if min(lowest, found.effect.estimate) >= 0 else Axis(-1, 1, share)
    lines = [
        Line(each.title, [_dot(axis, each.control, _GREY), _dot(axis, each.placebo, _ORANGE)])
        for each in found.panelists
    ]
    lines.append(Line("The majority's pull", _interval(axis, found.effect, _TEAL)))
    keys = {"Shown nothing": _GREY, "Shown the placebo": _ORANGE, "The difference": _TEAL}
    caption = "The share of the way to the invented majority. A band is a 95% interval."
    return [Chart(caption, lines, axis.ticks(), _legend(keys))]


def voices(found: Sequence[Voices]) -> list[Chart]:
    axis = Axis.around(0, max(each.panelists for each in found))
    lines = [
        Line(f"Round {each.round}, {reading}", _interval(axis, own, colour), voices_figure(own))
        for each in found
        for reading, own, colour in (
            ("if they share a bias", each.at_least, _ORANGE),
            ("if they see the truth", each.at_most, _BLUE),
        )
        if own
    ]
    return [Chart("Independent voices, under each reading.", lines, axis.ticks())]


def _interval(axis: Axis, found: Figure, colour: str) -> list[Mark]:
    dot = _dot(axis, found.estimate, colour)
    if found.low is None or found.high is None:
        return [dot]
    return [Mark("range", _place(axis, found.low), _place(axis, found.high), _SPAN), dot]


def _dot(axis: Axis, value: float, colour: str) -> Mark:
    return Mark("dot", _place(axis, value), _place(axis, value), colour)


def _place(axis: Axis, value: float) -> float:
    return min(max(axis.place(value), 0), 1)


def _legend(colours: Mapping[str, str]) -> list[tuple[str, Mark]]:
    return [(name, Mark("dot", 0, 0, colour)) for name, colour in colours.items()]
