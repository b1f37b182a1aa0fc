"""Which way a rating scale runs, by its labels."""

import re
from collections.abc import Mapping
from functools import lru_cache

_FOR = (
    r"agree\w*|importan\w+|essential|critical|appropriate|relevant|likely|useful|feasible|"
    r"necessary|acceptable|desirable|effective|suitable|satisfied|priority|support\w*|favou?r\w*|"
    r"approve|include|true|acuerdo|accordo?|concordo|zu|zustimmung|einverstanden|wichtig|eens"
)
_AGAINST = re.compile(
    rf"\b(?:(?:dis|un|in|ir|des|dés|on)(?:{_FOR})|oppos\w+|against|reject|exclude|false|useless|"
    r"discordo|ablehnung|lehne)\b|^(?:no|non|nein|não|nee|(?:definitely|probably) not?)$"
)
_IN_FAVOUR = re.compile(rf"\b(?:{_FOR})\b|^(?:(?:definitely |probably )?yes|s[íi]m?|oui|ja)$")
_DENIED = re.compile(
    r"\b(?:not?|non|least|less|little|low|lowest|limited|nada|poco|pas|peu|nicht|niet|não)\b|n['’]t"
)
_FAINT = re.compile(r"\b(?:slightly|somewhat|marginally|minimally|minor)\b")
_NEITHER = re.compile(r"\b(?:neither|nor|ni|né|nem|weder|noch|know|sure|opinion)\b")


def agrees_at_the_low_end(labels: Mapping[int, str], middle: float) -> bool:
    """Whether the scale runs as from 1 = "Strongly agree" to 5 = "Strongly disagree"."""
    low = [_leaning(label) for point, label in sorted(labels.items()) if point < middle]
    high = [_leaning(label) for point, label in sorted(labels.items())[::-1] if point > middle]
    # One half may have no labels, as a survey's cells give only those that somebody chose.
    begins_for = not low or next(filter(None, low), 0) > 0
    ends_against = not high or next(filter(None, high), 0) < 0
    return bool(low or high) and begins_for and ends_against


@lru_cache(maxsize=1024)
def _leaning(label: str) -> int:
    """Return 1 for a label in favour, -1 for one against, and 0 for any other."""
    words = label.casefold().strip(" .!")
    if _NEITHER.search(words):
        return 0
    if _AGAINST.search(words):
        return -1
    if not _IN_FAVOUR.search(words):
        return 0
    if _DENIED.search(words):
        return -1
    return 0 if _FAINT.search(words) else 1
