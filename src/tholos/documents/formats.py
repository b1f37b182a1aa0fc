"""Write a document in the format that a file's suffix names."""

from tholos.documents.blocks import Document
from tholos.documents.markdown import document_markdown


def document_bytes(document: Document, suffix: str) -> bytes:
    # The writers for Word and HTML are slow to import, so each waits until it is needed.
    if suffix.lower() == ".md":
        return document_markdown(document).encode()
    if suffix.lower() == ".docx":
        from tholos.documents.word import word_report

        return word_report(document)
    from tholos.documents.html import page, render_blocks

    return page(document, render_blocks(document.blocks)).encode()
