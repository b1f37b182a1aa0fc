"""Charts as marks on lines, which a page draws in CSS and a Word file as a picture."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from tholos.documents.blocks import Chart, Line, Mark
from tholos.documents.charts import COLOURS
from tholos.ratings.figures import label, number, percent
from tholos.ratings.findings import Finding, by_section
from tholos.ratings.items import Summary
from tholos.stats.declared import Rule
from tholos.study.items import Scale, Span

MOST_POINTS = 11
"""A longer scale is drawn and tabulated in three bands."""

# Blue and orange stay apart in every common colour blindness. Each runs from light to dark.
_AGREE, _DISAGREE = ("#9cc7ee", "#1f62ad"), ("#f6c391", "#b8520a")
_NEITHER, _MIDDLE = ("#e9dccd", "#ccdae8"), "#b9bcbf"
_SPAN = "#88888844"
_ROUNDS = ("#b5c9c5", "#17877a")


class Axis(NamedTuple):
    low: float
    high: float
    words: Callable[[float], str] = number

    @classmethod
    def around(cls, low: float, high: float) -> "Axis":
        """Four round steps that cover the range."""
        power = 10.0 ** math.floor(math.log10((high - low) / 4 or 1))
        for step in (power * factor for factor in (1, 2, 2.5, 5, 10, 20)):
            start = math.floor(low / step) * step
            if start + 4 * step >= high:
                break
        return cls(start, start + 4 * step)

    def place(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)

    def ticks(self) -> list[tuple[float, str]]:
        length = self.high - self.low
        steps = int(length) if length % 1 == 0 and 2 <= length < MOST_POINTS else 4
        values = [self.low + length * step / steps for step in range(steps + 1)]
        return [(self.place(value), self.words(value)) for value in values]

    def dot(self, value: float, colour: str = COLOURS[0]) -> Mark:
        return Mark("dot", self.place(value), self.place(value), colour)

    def quartiles(self, summary: Summary) -> list[Mark]:
        if summary.q1 is None or summary.median is None or summary.q3 is None:
            return []
        middle = Mark("range", self.place(summary.q1), self.place(summary.q3), _AGREE[0])
        return [middle, self.dot(summary.median)]


SHARES = Axis(0, 1, percent)


def item_lines(
    findings: Iterable[Finding], draw: Callable[[Finding], tuple[list[Mark], str]]
) -> list[Line]:
    lines = []
    for section, members in by_section(findings).items():
        drawn = [Line(label(finding.item), *draw(finding)) for finding in members]
        if drawn := [line for line in drawn if line.marks]:
            lines += [Line(section), *drawn] if section else drawn
    return lines


def diverging_bars(findings: Sequence[Finding], scale: Scale, rule: Rule, caption: str) -> Chart:
    """Each item's ratings, stacked to either side of the scale's middle."""
    by_point = all(counted_by_point(finding.result, scale) for finding in findings)

    def colour(value: float) -> str:
        for (low, high), shades in ((rule.agree, _AGREE), (rule.disagree, _DISAGREE)):
            if low <= value <= high:
                outward = value - low if high > scale.middle else high - value
                return _blend(shades, outward / (high - low) if by_point and high > low else 0.8)
        if value == scale.middle or not by_point:
            return _MIDDLE
        return _NEITHER[(value > scale.middle) == (rule.agree > rule.disagree)]

    def draw(finding: Finding) -> tuple[list[Mark], str]:
        result = finding.result
        counts = {float(value): n for value, n in (result.distribution or {}).items() if n}
        left = sum(n for v, n in counts.items() if v < scale.middle)
        edge, marks = result.n - left - counts.get(scale.middle, 0) / 2, []
        for shade, values in groupby(counts, colour):
            n = sum(counts[value] for value in values)
            start, end = edge / (2 * result.n), (edge + n) / (2 * result.n)
            roomy = end - start > 0.02 + 0.025 * len(str(n))
            marks.append(Mark("bar", start, end, shade, str(n) if roomy else ""))
            edge += n
        return marks, f"{percent(result.agree)} · {result.verdict_text}"

    keys = {str(Span(*rule.disagree)): _blend(_DISAGREE, 0.8), "between": _MIDDLE}
    keys[str(Span(*rule.agree))] = _blend(_AGREE, 0.8)
    if by_point:
        keys = {f"{p} {scale.labels.get(p, '')}".strip(): colour(p) for p in scale.points}
    ticks = [(step / 4, f"{abs(step - 2) * 50}%") for step in range(5)]
    legend = [(name, Mark("bar", 0, 0, shade)) for name, shade in keys.items()]
    return Chart(caption, item_lines(findings, draw), ticks, legend)


def counted_by_point(summary: Summary, scale: Scale) -> bool:
    """False for a long scale, and where there are ratings between the points."""
    return len(summary.distribution or {}) == len(scale.points) <= MOST_POINTS


def compared(
    findings: Sequence[Finding],
    series: Mapping[str, str],
    values: Callable[[Finding], Mapping[str, float | None]],
    axis: Axis,
    caption: str,
) -> Chart:
    """For each item, a dot in the colour of each of the `series`."""

    def draw(finding: Finding) -> tuple[list[Mark], str]:
        found = {name: value for name, value in values(finding).items() if value is not None}
        dots = [axis.dot(value, series[name]) for name, value in found.items()]
        places = [dot.start for dot in dots]
        return [Mark("range", min(places), max(places), _SPAN), *dots] if dots else [], ""

    legend = [(name, Mark("dot", 0, 0, colour)) for name, colour in series.items()]
    return Chart(caption, item_lines(findings, draw), axis.ticks(), legend)


def round_colours(numbers: Sequence[int]) -> dict[str, str]:
    last = max(len(numbers) - 1, 1)
    return {f"Round {n}": _blend(_ROUNDS, place / last) for place, n in enumerate(numbers)}


def _blend(shades: tuple[str, str], share: float) -> str:
    pairs = zip(*(bytes.fromhex(shade[1:]) for shade in shades), strict=True)
    return "#" + bytes(round(a + (b - a) * min(share, 1)) for a, b in pairs).hex()
