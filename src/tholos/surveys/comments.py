"""Which columns hold comments, and on which item."""

import re
from collections import Counter, defaultdict

from tholos.surveys.roles import COMMENT, spaced
from tholos.surveys.table import Column

_GENERAL = re.compile(r"\b(other|general|final|further|additional|overall|survey|questionnaire)\b")
_FILLER = re.compile(r"\b(statement|rating|score|text|on|for|about|any|your|optional|please)\b")


_INVITATION = re.compile(r"\b([ck]om+ent|suggest|remark|feedback)")
# Qualtrics's text box beside an option of question Q1 is Q1_2_TEXT.
_TEXT_BOX = re.compile(r"(\w+?)_\d+_TEXT")


def named_comments(columns: list[Column]) -> set[Column]:
    """Return the columns that are comments by name: `Comments`, or `Q1 reason` beside `Q1`."""
    worded = [column for column in columns if COMMENT.search(spaced(column.header))]
    stems = {_stem(name) for c in set(columns) - set(worded) for name in (c.header, c.code)} - {""}
    found = {column for column in columns if _question_of_text_box(column)}
    for column in worded:
        is_bare = re.fullmatch(r"\S*comments?\S*( \d+)?", column.header.lower())
        if is_bare or _stem(column.header) in stems:
            found.add(column)
    return found


def _question_of_text_box(column: Column) -> str:
    found = _TEXT_BOX.fullmatch(column.code or column.header)
    return _stem(found[1]) if found else ""


def _stem(name: str) -> str:
    return " ".join(_FILLER.sub("", COMMENT.sub("", spaced(name))).split())


def asks_for_comments(column: Column) -> bool:
    """Whether the header invites comments, unlike "Why did you join?" or an organiser's "Notes"."""
    return bool(_INVITATION.search(spaced(column.header)))


def attach(items: list[Column], comments: list[Column]) -> dict[Column, list[Column]]:
    """Give items their comments by name (`q1`, `q1_comment`), or by place unless after a grid."""
    named: dict[str, list[Column]] = defaultdict(list)
    for item in items:
        for stem in {_stem(item.header), _stem(item.code)} - {""}:
            named[stem].append(item)
    at = {item.index: item for item in items}
    attached: dict[Column, list[Column]] = {item: [] for item in items}
    unnamed = []
    for comment in comments:
        question = _question_of_text_box(comment)
        matches = named[question or _stem(comment.header)] or named[_stem(comment.code)]
        if len(matches) == 1:
            attached[matches[0]].append(comment)
        elif not question:
            unnamed.append(comment)
    headers = Counter(comment.header for comment in comments)
    for comment in unnamed:
        general = _GENERAL.search(spaced(comment.header)) and headers[comment.header] == 1
        if comment.index - 1 in at and comment.index - 2 not in at and not general:
            attached[at[comment.index - 1]].append(comment)
    return attached
