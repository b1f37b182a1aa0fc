"""Read a panelist's form. An item's fields go by its place: `q3`, `q3-text`, `q3-seen`."""

from collections.abc import Mapping, Sequence
from typing import Annotated
from urllib.parse import parse_qsl

from fastapi import Depends, Request

from tholos.api.answering import Entry, revision
from tholos.api.typed_values import field_names
from tholos.study.items import Item
from tholos.text.plain import clean


async def _fields(request: Request) -> dict[str, str]:
    if request.headers.get("content-type", "").startswith("multipart/"):
        async with request.form(max_files=0) as data:
            return {name: str(value) for name, value in data.items()}
    return dict(parse_qsl((await request.body()).decode(errors="replace"), keep_blank_values=True))


Fields = Annotated[dict[str, str], Depends(_fields)]


def field_name(place: int, name: str) -> str:
    return f"q{place}" if name == "value" else f"q{place}-{name}"


def entries(fields: Mapping[str, str], items: Sequence[Item]) -> dict[str, Entry]:
    """Of the items that the form has any field for."""
    found, sent = {}, {name.partition("-")[0] for name in fields}
    for place, item in enumerate(items, 1):
        if f"q{place}" in sent:
            texts = {n: clean(fields.get(field_name(place, n), "")) for n in field_names(item)}
            seen = fields.get(field_name(place, "seen")) or revision({})
            found[item.id] = Entry({name: text for name, text in texts.items() if text}, seen)
    return found


def round_of(fields: Mapping[str, str]) -> int:
    text = fields.get("round", "")
    return int(text) if text.isdecimal() and len(text) < 4 else 0
