"""A document as blocks, and one writer each for HTML, Word, Markdown and tables."""
