"""An answer as HTML, with each citation's marker a link."""

import re
from collections.abc import Callable

from markupsafe import Markup

from tholos.documents.prose import prose
from tholos.panels.citations import place, standing
from tholos.ratings.answers import AnswerResult
from tholos.runs.entries import Answer

_TAG_OR_MARKER = re.compile(r"<[^>]*>|\[(\d{1,3})\]")


_LINK = Markup('<a class="citation{}" href="{}" title="{}">[{}]</a>')


def cited_prose(answer: Answer | AnswerResult, href: Callable[[int], str]) -> Markup:
    """With each marker a link. `href` is given the citation's number, which starts at 1."""

    def link(found: re.Match[str]) -> str:
        number = int(found[1] or 0)
        if not 1 <= number <= len(answer.citations):
            return found[0]
        citation = answer.citations[number - 1]
        title = f"{place(citation)} ({standing(citation)})"
        look, label = (
            (" unverified", f"{number}, unverified") if citation.doubtful else ("", number)
        )
        return _LINK.format(look, href(number), title, label)

    return Markup(_TAG_OR_MARKER.sub(link, prose(answer.text or "")))
