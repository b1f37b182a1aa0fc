"""Reports as Markdown, in which the text of a user or a model stays text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import assert_never

from tholos.documents.blocks import (
    Block,
    Bullet,
    Bullets,
    Chart,
    Document,
    Flow,
    Grid,
    Group,
    Heading,
    Paragraph,
)
from tholos.text.plain import escape_markdown as text


def document_markdown(document: Document) -> str:
    byline = Paragraph(f"{document.kicker} · {document.byline}", "note")
    return f"# {text(document.title)}\n\n{markdown([byline, *document.blocks])}\n"


def markdown(blocks: Iterable[Block], level: int = 2) -> str:
    return "\n\n".join(filter(None, (_block(block, level) for block in blocks)))


def _block(block: Block, level: int) -> str:
    match block:
        case Heading():
            return f"{'#' * (level + block.depth)} {text(block.text)}"
        case Paragraph():
            return _paragraph(block)
        case Bullets():
            return "\n".join(_bullets(block.entries))
        case Grid():
            return _grid(block)
        case Chart():
            return ""
        case Flow():
            steps = [
                Bullet("; ".join([*changes, *facts]), f"{title}:")
                for title, facts, changes in block.stages
            ]
            return "\n".join(_bullets(steps))
        case Group(look="section") if all(isinstance(b, Chart) for b in block.blocks[1:]):
            return ""  # a heading over nothing
        case Group():
            return markdown(block.blocks, level)
        case _:
            assert_never(block)


def _labelled(label: str, words: str) -> str:
    return f"**{text(label)}** {text(words)}".rstrip() if label else text(words)


def _spoken(line: str) -> str:
    lead = re.match(r"\s*(?:[-*>]|\d{1,3}[.)]) +|", line)
    assert lead
    said = re.sub(r"\\\*\\\*(.+?)\\\*\\\*", r"**\1**", text(line[lead.end() :]))
    return f"> {lead[0].lstrip()}{said}"


def _paragraph(block: Paragraph) -> str:
    if block.tone == "speech":
        return "\n>\n".join(_spoken(line) for line in block.text.split("\n") if line.strip())
    if block.tone in ("quote", "verbatim"):
        return "\n>\n".join(f"> {text(line)}" for line in block.text.split("\n") if line.strip())
    line = _labelled(block.label, block.text)
    return f"*{line}*" if line and block.tone == "note" else line


def _bullets(entries: Sequence[Bullet], indent: str = "") -> Iterator[str]:
    for entry in entries:
        yield f"{indent}- {_labelled(entry.label, entry.text)}"
        yield from _bullets(entry.children, indent + "  ")


def _grid(grid: Grid) -> str:
    places = range(len(grid.header))
    rows = [list(map(text, grid.header))]
    rows.append(["---" if place in (0, *grid.words) else "--:" for place in places])
    for row in grid.rows:
        heads = len(row) == 1
        rows.append([f"**{text(row[0])}**", *[""] * places[-1]] if heads else [*map(text, row)])
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return f"{text(grid.caption)}\n\n{table}" if grid.caption else table
