"""What databases and reference managers call the common fields, in tables and in JSON."""

import re
from collections.abc import Iterable
from functools import lru_cache

from tholos.references.fields import Names

_ALIASES = {
    "id": "record id, key, ref id, EID, UT, UT (Unique WOS ID)",
    "title": "article title, document title, primary title, item title, TI, T1, headline, título,"
    "titulo, titular, titre, titel, title primary, English title, display name",
    "abstract": "abstracts, abstract note, abstract text, AB, N2, notes abstract, resumen,"
    "résumé, resumo, summary, text, body, content, texto, cuerpo, contenido",
    "authors": "author, author names, author full names, first authors, AU, autores, autor",
    "year": "publication year, pub year, published year, year published, PY, año,"
    "año de publicación",
    "journal": "source title, publication title, journal/book, journal name, journal title,"
    "secondary title, periodical full, SO, revista",
    "volume": "journal volume, VL",
    "issue": "journal issue",
    "pages": "page start, start page, first page, BP",
    "last_page": "page end, end page, EP",
    "doi": "item DOI, DI, DO",
    "pmid": "PubMed ID, MEDLINE PMID, PM",
    "keywords": "author keywords, manual tags, DE, palabras clave",
    "url": "link",
    "issn": "",
    "language": "language of original document, article language",
    "publisher": "book publisher",
    "notes": "",
}


def _letters(name: str) -> str:
    # A percent sign stays, or EndNote's line `%N 2` would pass for a header of the one column N2.
    return re.sub(r"[^\w%]|_", "", name.casefold())


_KNOWN = {
    _letters(alias): (field, rank)
    for field, aliases in _ALIASES.items()
    for rank, alias in enumerate([field, *aliases.split(",")])
    if alias
}


@lru_cache(maxsize=256)
def names_in(header: tuple[str, ...]) -> Names:
    """Return, for each common field, the header's names for it, best first."""
    known = [(_KNOWN[key], name) for name in header if (key := _letters(name)) in _KNOWN]
    names: dict[str, list[str]] = {}
    for (field, _), name in sorted(known, key=lambda pair: (pair[0], pair[1] != pair[0][0])):
        names.setdefault(field, []).append(name)
    return names


def describes_records(fields: Iterable[str]) -> bool:
    return not {"title", "abstract", "doi", "pmid"}.isdisjoint(fields)
