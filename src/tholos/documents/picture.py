"""A chart as PNG pictures for Word, each short enough for a page."""

import textwrap
from collections.abc import Iterator, Sequence
from html import escape

from tholos.documents.blocks import Chart, Line, Mark
from tholos.text.plain import clip

_WIDTH, _TALLEST = 720, 820
_LEFT, _RIGHT, _RIGHT_WITHOUT_NOTES = 280, 555, 695
_LEADING, _CHARACTER, _LABEL_CHARACTERS = 14, 6.2, 46
_INK, _QUIET, _RULE = "#1f2429", "#5c646d", "#d5d5d5"


def pictures(chart: Chart) -> Iterator[bytes]:
    import vl_convert

    page: list[Line] = []
    for line in chart.lines:
        # A heading needs room for the next line too.
        if sum(map(_height, [*page, line])) > _TALLEST - (0 if line.marks else 60):
            yield vl_convert.svg_to_png(_svg(chart, page), scale=2.7)
            page = []
        page.append(line)
    yield vl_convert.svg_to_png(_svg(chart, page), scale=2.7)


def _label(line: Line) -> list[str]:
    if not line.marks:
        return [clip(line.label, 100)]
    return textwrap.wrap(clip(line.label, 1000), _LABEL_CHARACTERS, max_lines=4, placeholder="…")


def _height(line: Line) -> int:
    return max(len(_label(line)) * _LEADING + 9, 26)


def _svg(chart: Chart, lines: Sequence[Line]) -> str:
    right = _RIGHT if any(line.note for line in chart.lines) else _RIGHT_WITHOUT_NOTES

    def across(place: float) -> float:
        return _LEFT + place * (right - _LEFT)

    parts, y = _legend(chart.legend)
    bottom = y + sum(map(_height, lines))
    for place, name in chart.ticks:
        parts.append(f'<path d="M{across(place)} {y}V{bottom}" stroke="{_RULE}"/>')
        parts.append(_text(across(place), bottom + 12, name, _QUIET, 'text-anchor="middle"'))
    for line in lines:
        height, label = _height(line), _label(line)
        middle, weight = y + height / 2, "" if line.marks else 'font-weight="bold"'
        for row, words in enumerate(label):
            down = (row - (len(label) - 1) / 2) * _LEADING
            parts.append(_text(0, middle + down, words, _INK, weight))
        for mark in line.marks:
            down = 22 * (mark.lane - 0.5)
            parts.append(_mark(mark, across(mark.start), across(mark.end), middle + down))
        parts.append(_text(right + 12, middle, line.note, _QUIET))
        parts.append(f'<path d="M0 {y + height}H{_WIDTH}" stroke="#eee"/>')
        y += height
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{bottom + 24}" '
        'font-family="Arial, Liberation Sans, sans-serif" font-size="11.5">'
        f'<rect width="100%" height="100%" fill="#fff"/>{"".join(parts)}</svg>'
    )


def _legend(keys: Sequence[tuple[str, Mark]]) -> tuple[list[str], float]:
    """Return the legend's SVG elements, and the height that they take."""
    parts, x, y = [], 0.0, 10.0
    for name, mark in keys:
        name = clip(name, 40)
        width = 32 + len(name) * _CHARACTER
        if x + width > _WIDTH:
            x, y = 0, y + 20
        start = x + 7 if mark.shape == "dot" else x
        parts += [_mark(mark, start, x + 14, y), _text(x + 18, y, name, _INK)]
        x += width
    return parts, y + 16 if keys else 4


def _mark(mark: Mark, start: float, end: float, y: float) -> str:
    fill = f'fill="{mark.colour}" stroke="#fff" stroke-width=".6"'
    if mark.shape == "dot":
        return f'<circle cx="{start}" cy="{y}" r="4.5" {fill}/>'
    half = 8 if mark.shape == "bar" else 3
    box = f'<rect x="{start}" y="{y - half}" width="{end - start}" height="{2 * half}" {fill}/>'
    style = 'text-anchor="middle" font-size="10"'
    return box + _text((start + end) / 2, y, mark.text, mark.ink, style)


def _text(x: float, y: float, words: str, colour: str, style: str = "") -> str:
    safe = escape(words).replace("\ufffe", "").replace("\uffff", "")  # XML forbids these two.
    return f'<text x="{x}" y="{y + 4}" fill="{colour}" {style}>{safe}</text>' if words else ""
