"""A PDF's text, page by page."""

import re
import threading
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pypdfium2

from tholos.files.pages import Page, Unreadable, unwrap

MOST_PAGES = 5000
# pdfium is not thread-safe, so its objects are also closed under the lock, never by the collector.
_LOCK = threading.Lock()
_LOCKED = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
_LINE_END_HYPHEN = re.compile("[\x02\u00ad\ufffe](?:\r\n)?")


def pdf_pages(path: Path) -> Iterator[Page]:
    try:
        with _LOCK:
            document = pypdfium2.PdfDocument(path)
            total = len(document)
    except pypdfium2.PdfiumError as error:
        if error.err_code in _LOCKED:
            raise Unreadable("encrypted. Save a copy with no password") from None
        raise
    try:
        if total > MOST_PAGES:
            raise Unreadable(f"over the limit of {MOST_PAGES:,} pages")
        for index in range(total):
            yield Page(index + 1, unwrap(_LINE_END_HYPHEN.sub("", _text(document, index))))
    finally:
        with _LOCK:
            document.close()


def _text(document: pypdfium2.PdfDocument, index: int) -> str:
    try:
        with _LOCK, closing(document[index]) as page, closing(page.get_textpage()) as text:
            return str(text.get_text_range())
    except pypdfium2.PdfiumError:
        return ""  # A damaged page is reported as a page with no text.
