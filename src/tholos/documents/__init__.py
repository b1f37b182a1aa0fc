"""A document as blocks, and one writer each for HTML, Word, Markdown and tables.

Nothing here knows of runs or studies. Features turn their results into blocks.
"""
