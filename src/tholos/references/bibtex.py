"""Read BibTeX and BibLaTeX. Repeated keys and fields, which databases export, are kept."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path

from bibtexparser.entrypoint import parse_string
from bibtexparser.model import Block, Entry, ImplicitComment, ParsingFailedBlock, String

from tholos.errors import InputError
from tholos.references.fields import entry_of, tidy
from tholos.references.latex import plain
from tholos.references.record import SEPARATOR, Export, Fields

_NAMES = {
    "id": ["@key"],
    "title": ["title"],
    "abstract": ["abstract"],
    "authors": ["author"],
    "year": ["year", "date"],
    "journal": ["journal", "journaltitle", "booktitle"],
    "volume": ["volume"],
    "issue": ["number", "issue"],
    "pages": ["pages"],
    "doi": ["doi"],
    "pmid": ["pmid", "pubmed_id"],
    "keywords": ["keywords", "author_keywords"],
    "url": ["url"],
    "issn": ["issn"],
    "language": ["language"],
    "publisher": ["publisher"],
    "notes": ["note"],
}
_VERBATIM = ("doi", "url", "file", "eprint")
_DELIMITER = re.compile(r'\\.|[{}"#=]')
_LOST_ENTRY = re.compile(r"^[ \t]*(?:@\w+\b.*,$|(?:title|author) *= *[{\"])", re.I | re.M)
_MOST_CHARACTERS = 100_000
"""The limit on an expanded @string, since each one can double the one before."""

# The parser's failures are raised below, so its own log lines would only repeat them.
logging.getLogger("bibtexparser").addHandler(logging.NullHandler())


def read(path: Path, text: str) -> Export:
    entries = []
    strings: Fields = {}
    for block in parse_string(text, parse_stack=[]).blocks:
        try:
            match _checked(block):
                case Entry() as entry:
                    entries.append(_entry(entry, strings))
                case String() as string:
                    strings[string.key.lower()] = _expanded(string.value, strings)
        except ValueError as cause:
            line = (block.start_line or 0) + 1
            raise InputError(f"{path}, line {line}: {cause}. Mend the entry.") from None
    return Export("bibtex", entries)


def _checked(block: Block) -> Block:
    if isinstance(block, ParsingFailedBlock):
        if block.ignore_error_block is None:
            raise ValueError("a brace or quotation mark is not closed, or a key or = is missing")
        return block.ignore_error_block
    if isinstance(block, ImplicitComment) and _LOST_ENTRY.search(block.comment):
        raise ValueError("fields stand outside an entry, so an @ or a brace is out of place")
    return block


def _entry(entry: Entry, strings: Fields) -> Fields:
    given = {"@key": entry.key, "entry": entry.entry_type.lower()}
    for field in entry.fields:
        # A line that is commented out arrives as part of the next field's name.
        name = field.key.rpartition("\n")[2].strip().lower()
        text = _text(name, _expanded(field.value, strings))
        given[name] = given[name] + SEPARATOR + text if given.get(name) else text
    return tidy(entry_of(given, _NAMES, "bibtex_"))


def _text(name: str, latex: str) -> str:
    if name in _VERBATIM:
        return re.sub(r"\\(?=[_%&#])|[{}]", "", latex)
    if name in ("author", "editor"):
        # An "and" inside braces is part of a body's name.
        latex = re.sub(r"\sand\s(?![^{}]*\})", SEPARATOR, " ".join(latex.split()))
    return plain(latex.replace("--", "-") if name == "pages" else latex)


def _expanded(value: str, strings: Fields) -> str:
    parts = [part.strip() for part in _split_at_hashes(value)]
    if sum(len(strings.get(part.lower(), "")) for part in parts) > _MOST_CHARACTERS:
        raise ValueError(f"its @strings are over the limit of {_MOST_CHARACTERS:,} characters")
    return "".join(
        part[1:-1] if part.startswith(("{", '"')) else strings.get(part.lower(), part)
        for part in parts
    )


def _split_at_hashes(value: str) -> Iterator[str]:
    start, depth, quoted = 0, 0, False
    for found in _DELIMITER.finditer(value):
        mark = found[0]
        if mark in ("{", "}"):
            depth += 1 if mark == "{" else -1
        elif mark == '"' and not depth:
            quoted = not quoted
        elif mark == "=" and not depth and not quoted:
            raise ValueError("a comma is missing between two fields")
        elif mark == "#" and not depth and not quoted:
            yield value[start : found.start()]
            start = found.end()
    yield value[start:]
