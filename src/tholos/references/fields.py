"""Give a source's fields, and its labels, their common names and forms.

Nothing is lost: a value that is cut down stays whole as `original_NAME`. A second pass changes
nothing, so what is written reads back the same.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from urllib.parse import unquote

from tholos.references.record import SEPARATOR, Fields
from tholos.text.plain import clean

Names = Mapping[str, Sequence[str]]
"""For each common field and `last_page`, the source's names for it, best first."""

_YEAR = re.compile(r"(?<!\d)(1[5-9]\d\d|20[0-4]\d)(?:[01]\d[0-3]\d)?(?!\d)")
_DOI = re.compile(r"(?<![\d.])10\.\d+(?:\.\d+)*/\S+")
_AFTER_DOI = ".,;/"
_DOI_PREFIX = r"(?:(?:https?://)?(?:dx\.|www\.)?doi\.org/|doi:? *)"
_ONLY_DOI = re.compile(rf"{_DOI_PREFIX}?{_DOI.pattern}", re.I)
_PMID = re.compile(r"(?:PMID:? *|PUBMED )?([1-9]\d{0,8})(?:\.0| \[http.*)?", re.I)
_NUMBERS = ("volume", "issue", "pages", "last_page")
_POINT_ZERO = re.compile(r"(?<=\d)\.0$")
"""pandas writes 12 as 12.0 in a column with gaps."""
_ABSENT = "(?:available|provided|found|given)"
_NO_ABSTRACT = re.compile(
    rf"\W*+(?:no (?:abstract|summary)(?: is| was)?(?: {_ABSENT})?(?: for this \w+)?"
    rf"|(?:(?:an |the )?abstract(?: is)?:? )?(?:not {_ABSENT}|unavailable|missing)"
    r"|this \w+ (?:has no|does not have an) abstract|abstract"
    r"|sin resumen|(?:resumen )?no disponible|n[/.]?a|nan|null|none)?\W*+",
    re.I,
)
"""Taking such a placeholder for an abstract would let a record be excluded on its title alone."""
_INITIALLED = re.compile(r".+ (?:[^\W\d_a-z][.-]{0,2}){1,4}(?: Jr| \d\w\w)?\.?")
_DOI_PLACES = ("ris_L3", "ris_M3", "ris_L2", "url")
_PMID_PLACES = [
    (re.compile("Scopus"), "ris_C2"),
    (re.compile("Embase"), "ris_C5"),
    (re.compile("PubMed(?! Central)|Ovid MEDLINE"), "ris_AN"),
    (re.compile("Ovid MEDLINE"), "id"),
]
"""Where each database, named in the RIS field DB, puts the PMID. Others use these tags otherwise.
"""
_SHORTEST_PMID = 6
"""The fewest digits of an unlabelled PMID. A shorter number may be a reference manager's count."""


def entry_of(given: Mapping[str, str], names: Names, prefix: str = "") -> Fields:
    rest = {name: text for name, raw in given.items() if (text := clean(raw))}
    entry = {}
    for field, choices in names.items():
        for name in choices:
            if name in rest:
                entry[field] = rest.pop(name)
                break
    for name in entry.keys() & _NUMBERS:
        entry[name] = _POINT_ZERO.sub("", entry[name])
    if last := entry.pop("last_page", ""):
        entry["pages"] = f"{entry['pages']}-{last}" if "pages" in entry else last
    return {prefix + name: text for name, text in rest.items()} | entry


def tidy(entry: Fields) -> Fields:
    for name in ("id", "title"):
        if "\n" in entry.get(name, ""):
            entry[name] = " ".join(entry[name].split())
    if "authors" in entry:
        entry["authors"] = _authors(entry["authors"])
    if "abstract" in entry and _NO_ABSTRACT.fullmatch(entry["abstract"]):
        entry["original_abstract"] = entry.pop("abstract")
    if year := year_in(entry.get("year", "")):
        _keep_original(entry, "year", str(year))
    if pmid := pmid_in(entry.get("pmid") or _misplaced_pmid(entry)):
        entry["pmid"] = pmid
    written = entry.get("doi") or _misplaced_doi(entry)
    if doi := doi_in(written):
        entry["doi"] = doi if _ONLY_DOI.fullmatch(written) else written
        _keep_original(entry, "doi", doi)
    return entry


def year_in(text: str) -> int | None:
    return int(found[1]) if (found := _YEAR.search(text)) else None


def doi_in(text: str) -> str:
    """Return the DOI in `text` without the link or brackets around it, or ""."""
    address = text.partition("?")[0] if text.startswith("http") else ""
    if not (found := _DOI.search(unquote(address)) or _DOI.search(unquote(text))):
        return ""
    doi = found[0].rstrip(_AFTER_DOI)
    for opening, closing in "()", "[]", "<>":
        if doi.count(closing) > doi.count(opening):
            doi = doi.removesuffix(closing).rstrip(_AFTER_DOI)
    return doi


def pmid_in(text: str) -> str:
    return found[1] if (found := _PMID.fullmatch(text)) else ""


def _keep_original(entry: Fields, name: str, part: str) -> None:
    if entry[name] != part:
        entry[f"original_{name}"], entry[name] = entry[name], part


def _misplaced_doi(entry: Fields) -> str:
    places = (entry.get(name, "") for name in _DOI_PLACES)
    return next((text for text in places if _ONLY_DOI.fullmatch(text)), "")


def _misplaced_pmid(entry: Fields) -> str:
    if (cochrane := entry.get("ris_C3", "")).startswith("PUBMED "):
        return cochrane.partition(",")[0]
    database = entry.get("ris_DB", "")
    numbers = (entry.get(place, "") for name, place in _PMID_PLACES if name.match(database))
    return next((number for number in numbers if len(number) >= _SHORTEST_PMID), "")


def _authors(text: str) -> str:
    """Separate the names if each looks like a person's, unlike "Food and Drug Administration"."""
    if ";" in text:
        return text
    if all("," in name for name in text.split(" and ")) and " and " in text:
        return text.replace(" and ", SEPARATOR)
    names = text.split(", ")
    return SEPARATOR.join(names) if all(map(_INITIALLED.fullmatch, names)) else text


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
