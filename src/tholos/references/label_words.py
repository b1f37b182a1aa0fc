"""What a column of labels may be named, and what its cells mean."""

import re
from collections.abc import Iterable

MEANINGS = {
    **dict.fromkeys(["1", "1.0", "yes", "true", "include", "included", "relevant"], True),
    **dict.fromkeys(["y", "sí", "si"], True),
    **dict.fromkeys(["0", "0.0", "no", "false", "exclude", "excluded", "irrelevant"], False),
    "n": False,
}
BLANKS = ("na", "nan", "n/a", "#n/a", "null")
"""How R, pandas and spreadsheets write an empty cell."""
ASREVIEW_BLANKS = ("-1", "-1.0")
_NAMES = (
    *("label", "asreview_label", "final_included", "label_included", "included_label"),
    *("included_final", "included", "included_flag", "include"),
)
"""The column's names, best first. All but the first are ASReview's."""


def label_column(names: Iterable[str]) -> str | None:
    found = {re.sub("[ -]", "_", name.lower()): name for name in reversed(list(names))}
    return next((found[name] for name in _NAMES if name in found), None)
