"""A Word file's text: paragraphs, tables, text boxes and notes, with tracked changes accepted."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docx.oxml import parse_xml

from tholos.files.pages import Unreadable

MOST_UNPACKED_MEGABYTES = 50
_NOTES = ("word/footnotes.xml", "word/endnotes.xml")
_LEFT_OUT = {"del", "moveFrom", "Fallback", "pPr"}  # A fallback repeats a text box.
_CHARACTERS = {"tab": " ", "br": " ", "cr": " ", "p": " ", "noBreakHyphen": "-"}


def word_paragraphs(path: Path) -> list[str]:
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        # Word on the web calls it document2.xml.
        body = min(name for name in names if name.startswith("word/document"))
        parts = [archive.getinfo(name) for name in (body, *_NOTES) if name in names]
        if sum(part.file_size for part in parts) > MOST_UNPACKED_MEGABYTES * 1e6:
            raise Unreadable(f"over the limit of {MOST_UNPACKED_MEGABYTES} MB of text, unpacked")
        # Pictures stay packed, and no part is unpacked beyond the size that it declares.
        roots = [parse_xml(archive.open(part).read(part.file_size)) for part in parts]
    return [paragraph for root in roots for paragraph in _blocks(root)]


def _blocks(element: Any) -> Iterator[str]:
    for child in element:
        if _name(child) == "p":
            yield _text(child)
        elif _name(child) == "tr":
            yield " | ".join(_text(cell).strip() for cell in child if _name(cell) in ("tc", "sdt"))
        elif _name(child) not in _LEFT_OUT:
            yield from _blocks(child)


def _text(element: Any) -> str:
    name = _name(element)
    if name == "t":
        return str(element.text or "")
    return "" if name in _LEFT_OUT else _CHARACTERS.get(name, "") + "".join(map(_text, element))


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]
