"""A document as a record: its first paragraph is the title, and the rest the abstract."""

from pathlib import Path

from tholos.errors import InputError
from tholos.files.documents import KINDS, read_pages
from tholos.files.encodings import encoding_warning
from tholos.files.pages import Unreadable
from tholos.references.record import Export
from tholos.text.plain import one_line

_LONGEST_TITLE = 300


def read(path: Path, name: str, encoding: str | None) -> Export:
    try:
        pages = list(read_pages(path, KINDS[path.suffix.lower()], encoding))
    except Unreadable as reason:
        raise InputError(f"{path}: {reason}. Mend the file or move it away.") from None
    paragraphs = [text for page in pages for text in map(one_line, page.paragraphs) if text]
    warnings = [
        encoding_warning(name, page.guessed_encoding, "\n".join(paragraphs))
        for page in pages
        if page.guessed_encoding
    ]
    is_headed = len(paragraphs) > 1 and len(paragraphs[0]) <= _LONGEST_TITLE
    title = paragraphs.pop(0) if is_headed else one_line(path.stem)
    name = one_line(name)
    entry = {"id": name, "title": title, "abstract": "\n".join(paragraphs), "document": name}
    return Export("document", [{field: text for field, text in entry.items() if text}], warnings)
