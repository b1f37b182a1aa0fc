"""An audit's charts."""

from collections.abc import Mapping, Sequence

from tholos.audits.conformity import Conformity
from tholos.audits.movement import Mover
from tholos.audits.pools import PooledItem
from tholos.audits.readings import Figure
from tholos.audits.report.findings import share, voices_figure
from tholos.audits.voices import Voices
from tholos.documents.blocks import Chart, Line, Mark
from tholos.documents.charts import Axis
from tholos.ratings.figures import number
from tholos.ratings.report.plots import SHARES, scale_axis
from tholos.study.items import Item

_GREY, _TEAL, _ORANGE, _BLUE = "#9aa5a3", "#17877a", "#b8520a", "#1f62ad"
_POOLS = {"first": _GREY, "final": _TEAL, "vote": _ORANGE, "rerun": _BLUE}
_SHARE = Axis(0, 1, share)


def pools(
    items: Sequence[Item], pooled: Sequence[PooledItem], columns: Mapping[str, str]
) -> list[Chart]:
    """Return a chart for each scale. Quantities and choices share none, so they get no chart."""
    lines: dict[Axis, list[Line]] = {}
    for item, each in zip(items, pooled, strict=True):
        if item.kind in ("rating", "probability"):
            axis = scale_axis(item.scale) if item.scale else SHARES
            medians = {name: getattr(each, name).median for name in columns.values()}
            dots = [axis.dot(at, _POOLS[name]) for name, at in medians.items() if at is not None]
            if dots:
                lines.setdefault(axis, []).append(Line(each.text, dots))
    legend = {title: _POOLS[name] for title, name in columns.items()}
    return [axis.chart("Medians.", own, legend) for axis, own in lines.items()]


def movers(found: Sequence[Mover]) -> list[Chart]:
    lines = []
    for mover in found:
        moved = mover.moved / mover.paired
        towards = moved if mover.towards is None else mover.towards / mover.paired
        marks = [_SHARE.bar(0, towards, _TEAL), _SHARE.bar(towards, moved, _GREY)]
        lines.append(Line(mover.title, marks, share(moved)))
    keys = {"Towards the panel": _TEAL, "Otherwise": _GREY} if found[0].towards is not None else {}
    chart = _SHARE.chart("The share of answers that changed.", lines, keys)
    return [chart] if any(mover.moved for mover in found) else []


def conformity(found: Conformity) -> list[Chart]:
    assert found.effect
    lowest = min(found.effect.low or 0, *(min(p.placebo, p.control) for p in found.panelists))
    axis = _SHARE if min(lowest, found.effect.estimate) >= 0 else Axis(-1, 1, share)
    lines = [
        Line(each.title, [axis.dot(each.control, _GREY), axis.dot(each.placebo, _ORANGE)])
        for each in found.panelists
    ]
    lines.append(Line("The majority's pull", _interval(axis, found.effect, _TEAL)))
    keys = {"Shown nothing": _GREY, "Shown the placebo": _ORANGE, "The difference": _TEAL}
    caption = "The share of the way to the invented majority. A band is a 95% interval."
    return [axis.chart(caption, lines, keys)]


def voices(found: Sequence[Voices]) -> list[Chart]:
    axis = Axis.around(0, max(each.panelists for each in found), number)
    lines = [
        Line(f"Round {each.round}, {reading}", _interval(axis, own, colour), voices_figure(own))
        for each in found
        for reading, own, colour in (
            ("if they share a bias", each.at_least, _ORANGE),
            ("if they see the truth", each.at_most, _BLUE),
        )
        if own
    ]
    return [axis.chart("Independent voices, under each reading.", lines)]


def _interval(axis: Axis, found: Figure, colour: str) -> list[Mark]:
    return axis.interval(found.low, found.estimate, found.high, colour)
