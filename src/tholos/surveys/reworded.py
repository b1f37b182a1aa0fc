"""Tell a reworded item from a new one that took its place."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise, takewhile
from typing import NamedTuple

_SIMILAR = 0.6
# A grid's question and its row, as Qualtrics and SurveyMonkey, then Google Forms, join them.
_GRID_ROW = re.compile(r"(.+) [-–] (.+)|(.+?) ?\[(.+)\]")
# Chinese and Japanese have no spaces, so each character counts as a word.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
_SMALL_WORDS = re.compile(
    "an?|the|of|to|in|on|at|by|for|with|and|or|is|are|be|should|must|may|can|all|each|every"
)
_NEGATIONS = {"not", "no", "never"}


class Subject(NamedTuple):
    words: list[str]
    """The roots of the item's words, without those of its grid's question."""
    frame: set[str]
    """Those that it begins or ends with, as another item of its round does."""


def subjects_of(texts: Sequence[str]) -> list[Subject]:
    """For the items of one round."""
    rows = [_GRID_ROW.fullmatch(text[:2000]) for text in texts]
    questions = Counter(row[1] or row[3] for row in rows if row)
    subjects = []
    for text, row in zip(texts, rows, strict=True):
        in_grid = row and (questions[row[1] or row[3]] > 1 or len(row[1] or row[3]) > 30)
        subjects.append(Subject(_roots(row[2] or row[4] if row and in_grid else text), set()))
    for step in (1, -1):
        ordered = sorted(subjects, key=lambda subject: subject.words[::step])
        for one, other in pairwise(ordered):
            pairs = zip(one.words[::step], other.words[::step], strict=False)
            shared = {word for word, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)}
            one.frame.update(shared)
            other.frame.update(shared)
    return subjects


def alike(before: str, after: str) -> bool:
    return SequenceMatcher(None, before[:500], after[:500], autojunk=False).ratio() >= _SIMILAR


def same_subject(before: Subject, after: Subject) -> bool:
    """Words that other items have too do not show that these two are one."""
    old, new = set(before.words), set(after.words)
    if old & _NEGATIONS != new & _NEGATIONS or not _mostly_kept(old, new):
        return False
    frame = before.frame | after.frame
    own = [word for word in before.words if word not in frame]
    old, new = old - frame, new - frame
    if own and own[-1] not in new and new - old and len(old & new) < 3:
        return False  # "Late evening buses" and "Late evening trains"
    return _mostly_kept(old, new)


def _mostly_kept(old: set[str], new: set[str]) -> bool:
    return not (old and new) or 2 * len(old & new) > min(len(old), len(new))


def _roots(text: str) -> list[str]:
    words = (word for word in _WORD.findall(text) if not _SMALL_WORDS.fullmatch(word))
    return [re.sub(r"(?<=\w{3})(es|s|e)$", "", word)[:5] for word in words]
