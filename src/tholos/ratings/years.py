"""Whether a quantity is a calendar year, whose size says nothing of how close two answers are."""

import re

from tholos.stats.describe import Values, median_of
from tholos.study.items import Item

_YEAR = r"years?|años?|anos?|anno|années?|jahr|jaar|år|rok|год|年|date|ad|ce"
_ASKS_WHEN = re.compile(
    rf"^\W*(?:(?:the|by) )?(?:{_YEAR}|when)\b|\b(?:which|what) (?:year|date)\b|\bwhen will\b"
    r"|\byear (?:when|by which|in which)\b|\bfirst year (?:with|in|that)\b|\(year\)"
)
_ASKS_HOW_MANY = re.compile(
    r"\b(?:how (?:many|much)|number|per|each|every|a (?:day|week|month|year)|daily|weekly|monthly"
    r"|yearly|annual|total|costs?|price)\b|[$€£¥]"
)


def is_year(item: Item, values: Values) -> bool:
    """Take a doubtful quantity for a year, as that can only leave an item unsettled."""
    if item.kind != "quantity" or not len(values) or not 1000 <= median_of(values) < 3000:
        return False
    if item.unit:
        return bool(re.search(rf"(?<!per )(?<!a )(?<!/)\b(?:{_YEAR})\b", item.unit.casefold()))
    text = item.text.casefold()
    if _ASKS_WHEN.search(text):
        return True
    return 1900 <= median_of(values) <= 2200 and not _ASKS_HOW_MANY.search(text)
