"""Keep a CSV cell from beginning a formula that a spreadsheet would run. Reading undoes it."""

import re

# Apostrophes already there count too, so that exactly one can always be taken off.
_FORMULA = re.compile(r"'*\s*[=+@-]")


def inert(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def as_written(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
