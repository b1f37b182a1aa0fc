"""What every reader of documents gives, or raises."""

import re
from typing import NamedTuple

from tholos.errors import InputError

_BULLET = re.compile(r"[•▪◦‣·]|[*–-] |\d{1,2}(?:\.\d+)*[.)] ")
# A line that ends in Chinese, Japanese or a hyphen runs on with no space.
_WRAP_IN_WORD = re.compile(r"(?<=[\u3000-\u9fff，])\t(?=[\u3000-\u9fff])|(?<=\w-)\t")
_FULL_LINE = 0.7


class Page(NamedTuple):
    number: int | None
    """None in a format that has no fixed pages."""
    paragraphs: list[str]
    guessed_encoding: str | None = None


class Unreadable(InputError):
    """Its text completes "Skipped NAME: ...", so it names no path."""


def unwrap(text: str) -> list[str]:
    """Join wrapped lines into paragraphs. A short line is a heading, or ends its paragraph."""
    lines = [" ".join(line.split()) for line in text.splitlines()]
    widths = sorted(len(line) for line in lines if line)
    short = _FULL_LINE * min(widths[len(widths) * 3 // 4], 100) if widths else 0
    paragraphs: list[list[str]] = []
    for before, line in zip(["", *lines], lines, strict=False):
        if len(before) <= (short / 2 if line[:1].islower() else short) or _BULLET.match(line):
            paragraphs.append([])
        if line:
            paragraphs[-1].append(line)
    joined = ("\t".join(paragraph) for paragraph in paragraphs if paragraph)
    return [_WRAP_IN_WORD.sub("", paragraph).replace("\t", " ") for paragraph in joined]
