"""Cut a long list into pages."""

from collections.abc import Sequence
from math import ceil
from typing import Any


def paged(entries: Sequence[Any], size: int, asked: str) -> dict[str, Any]:
    """Return a template's variables for the page that was asked for, or else the nearest."""
    pages = max(ceil(len(entries) / size), 1)
    number = min(max(int(asked[:9]), 1), pages) if asked.isdecimal() else 1
    shown = entries[(number - 1) * size : number * size]
    return {"entries": shown, "total": len(entries), "number": number, "pages": pages}
