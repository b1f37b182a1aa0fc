"""Judge whether two records are one study. A `match_by_` function returns its reason, or None.

In doubt they are two: a duplicate costs a minute's reading, and a wrong merge loses a study.
"""

import re
from collections.abc import Collection
from typing import NamedTuple

from tholos.references.bylines import first_author, is_from_meeting, is_same_journal, journal_of
from tholos.references.fields import doi_in, pmid_in, year_in
from tholos.references.record import Record
from tholos.references.titles import Title, differ_by_a_letter, differ_in_spelling, title_of
from tholos.text.plain import words

_YEARS_APART = 1
"""A paper may be online in December and in print the next year."""
_TELLING_WORDS = 3
"""A title with fewer needs other fields to confirm it."""
_LEAST_TO_DIFFER, _LEAST_TO_MATCH = 25, 150
"""An abstract's length. One line tells two news items apart, but may be a stock phrase in both."""
_MONTH = re.compile("Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec")
"""A spreadsheet turns the pages 10-19 into Oct-19."""
_SAME_TEXT, _OTHER_TEXT, _RELATED_TITLE = 0.9, 0.5, 0.6
"""Shares of the shorter text's words that the longer has."""
_SEQUEL = re.compile(r"follow ?up|update|extension|long ?term|secondary analysis|revisited")
_ARTICLE_PAGES = range(2, 50)
"""An article's last page minus its first. A meeting's abstract has less, and a supplement more."""


class Traits(NamedTuple):
    title: Title
    abstract: str
    doi: str
    pmid: str
    years: frozenset[int]
    author: frozenset[str]
    volume: str
    page: str
    journal: str
    is_from_meeting: bool
    spans_pages: bool
    is_translated: bool
    is_document: bool


def traits_of(record: Record) -> Traits:
    field = record.fields.get
    year = year_in(field("year", ""))
    pages = field("pages", "")
    return Traits(
        title_of(record.title),
        record.abstract if len(record.abstract) >= _LEAST_TO_DIFFER else "",
        doi_in(field("doi", "")).casefold(),
        pmid_in(field("pmid", "")),
        frozenset([year] if year else []),
        first_author(field("authors", "")),
        _number(field("volume", "")),
        "" if _MONTH.search(pages) else _number(pages),
        journal_of(record.fields),
        is_from_meeting(record.fields),
        _spans_pages(pages),
        is_translated=record.title.startswith("["),
        # A table may have a column of that name, but only a document's id is its path.
        is_document="document" in record.fields and record.id.startswith(record.fields["document"]),
    )


def combined(one: Traits, other: Traits) -> Traits:
    """Return all that is known of a study, so a sparse record cannot join two that conflict."""
    known = Traits._make(a or b for a, b in zip(one, other, strict=True))
    title = one.title if one.title.key else other.title
    abstract = max(one.abstract, other.abstract, key=len)
    return known._replace(title=title, abstract=abstract, years=one.years | other.years)


def match_by_pmid(one: Traits, other: Traits) -> str | None:
    """Match unless the PMID looks mistyped. A different title alone may be a translation."""
    a, b = one.title, other.title
    is_unrelated = a.key and b.key and _share(a.words, b.words) < _RELATED_TITLE
    is_mistyped = is_unrelated and conflict(one, other)
    return None if is_mistyped or _differ(one.doi, other.doi) else "same PMID"


def match_by_doi(one: Traits, other: Traits) -> str | None:
    """Match with care: a supplement's abstracts, a book's chapters and errata may share a DOI."""
    a, b = one.title, other.title
    if _differ(one.pmid, other.pmid):
        return None
    if not a.key or not b.key or a.key == b.key:
        return "same DOI"
    if "erratum" in a.notices ^ b.notices or _has_other_author(one, other):
        return None
    if _differ(a.numbering, b.numbering) and _share(a.numbering, b.numbering) < 1:
        return None
    is_typo = differ_in_spelling(a, b, is_confirmed=True)
    is_variant = is_typo or (_is_cut_short(a, b) and _sequel_words(a) == _sequel_words(b))
    if (one.is_from_meeting or other.is_from_meeting) and not is_variant:
        return None  # One author may have several abstracts on one page.
    is_one_article = _has_same_place(one, other) and (one.spans_pages or other.spans_pages)
    if is_one_article:
        is_same = True
    elif is_typo or _share(a.words, b.words) >= _RELATED_TITLE:
        is_sibling = _has_other_page(one, other) and not _has_same_text(one, other)
        is_same = (a.notices == b.notices and not is_sibling) or _has_same_place(one, other)
        is_same = is_same and not _has_other_text(one, other)
    else:
        is_translation = one.is_translated != other.is_translated and not _has_other_page(
            one, other
        )
        is_same = is_translation or _has_same_text(one, other)
    return "same DOI" if is_same else None


def match_by_title(one: Traits, other: Traits) -> str | None:
    a, b = one.title, other.title
    if conflict(one, other) or is_other_venue(one, other):
        return None
    if a.key == b.key:
        reason = "same title"
    elif a.numbering != b.numbering or a.notices != b.notices:
        return None
    elif differ_in_spelling(a, b, is_confirmed=bool(one.author & other.author)):
        reason = "near-identical title"
    elif _is_cut_short(a, b) or differ_by_a_letter(a.key, b.key):
        is_same = _has_same_text(one, other) and not _may_be_sequel(one, other)
        return "same abstract, similar title" if is_same else None
    else:
        return None
    if one.is_document or other.is_document:
        # A document's first line may be a letterhead and the rest a form, so all must match.
        is_copy = _has_same_text(one, other) and words(one.abstract) == words(other.abstract)
        return f"{reason} and text" if is_copy else None
    if _has_same_text(one, other):
        return f"{reason} and abstract"
    if _has_other_page(one, other) or _has_other_text(one, other):
        return None
    telling = min(a.telling, b.telling)
    if telling >= _TELLING_WORDS:
        return reason
    if telling == _TELLING_WORDS - 1 and one.author & other.author and one.years & other.years:
        return f"{reason}, author and year"
    return f"{reason}, author and page" if a.key and _has_same_place(one, other) else None


def conflict(one: Traits, other: Traits) -> bool:
    years = one.years | other.years
    return (
        _differ(one.doi, other.doi)
        or _differ(one.pmid, other.pmid)
        or _differ(one.volume, other.volume)
        or bool(one.years and other.years and max(years) - min(years) > _YEARS_APART)
        or _has_other_author(one, other)
    )


def is_other_venue(one: Traits, other: Traits) -> bool:
    """Whether they appeared in different places, as a talk and its paper do under one title."""
    if one.page == other.page and one.page not in ("", "1"):
        return False
    is_mixed = one.is_from_meeting != other.is_from_meeting
    paper = other if one.is_from_meeting else one
    if one.volume and one.volume == other.volume:
        # The journal's name may be a translation. Its supplements have its volume too.
        return is_mixed and paper.spans_pages and one.page != other.page
    if one.journal and other.journal and not is_same_journal(one.journal, other.journal):
        return True
    return is_mixed and bool(paper.journal or paper.volume or paper.pmid)


def _is_cut_short(one: Title, other: Title) -> bool:
    return one.key.startswith(other.key) or other.key.startswith(one.key)


def _may_be_sequel(one: Traits, other: Traits) -> bool:
    """A follow-up adds to its trial's title, and may repeat all its abstract but the result."""
    if _sequel_words(one.title) != _sequel_words(other.title):
        return True
    is_other_year = bool(one.years and other.years) and one.years.isdisjoint(other.years)
    return is_other_year or _has_other_page(one, other)


def _sequel_words(title: Title) -> list[str]:
    return _SEQUEL.findall(" ".join(title.words))


def _spans_pages(pages: str) -> bool:
    if not (found := re.fullmatch(r"(\d{1,6}) ?[-–]+ ?(\d{1,6})", pages)):
        return False
    first, last = found.groups()
    last = first[: -len(last)] + last  # PubMed writes 101-109 as 101-9.
    return int(last) - int(first) in _ARTICLE_PAGES


def _has_other_author(one: Traits, other: Traits) -> bool:
    return bool(one.author and other.author) and one.author.isdisjoint(other.author)


def _has_same_place(one: Traits, other: Traits) -> bool:
    is_alike = one.author & other.author and one.years & other.years
    return bool(is_alike and one.page and one.page == other.page)


def _has_same_text(one: Traits, other: Traits) -> bool:
    is_long = min(len(one.abstract), len(other.abstract)) >= _LEAST_TO_MATCH
    return is_long and _text_share(one, other) >= _SAME_TEXT


def _has_other_text(one: Traits, other: Traits) -> bool:
    return bool(one.abstract and other.abstract) and _text_share(one, other) < _OTHER_TEXT


def _has_other_page(one: Traits, other: Traits) -> bool:
    # Some databases page an article from 1 where others give its number.
    return _differ(one.page, other.page) and "1" not in (one.page, other.page)


def _text_share(one: Traits, other: Traits) -> float:
    return _share(words(one.abstract), words(other.abstract))


def _share(one: Collection[str], other: Collection[str]) -> float:
    a, b = set(one), set(other)
    return len(a & b) / max(min(len(a), len(b)), 1)


def _differ(one: Collection[str], other: Collection[str]) -> bool:
    return bool(one and other and one != other)


def _number(text: str) -> str:
    return found[0] if (found := re.search(r"[1-9]\d*", text)) else ""
