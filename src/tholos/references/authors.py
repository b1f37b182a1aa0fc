"""Compare first authors as databases vary their names."""

import re

from tholos.references.titles import folded

_NOBODY = re.compile(r"NA$|\W*(?i:anon(?:ymous)?\b|no authors?\b|n/a$|nan$)")
_INITIALS = re.compile(r"(?<=\w\w)[ ,]+[A-Z]{1,3}\.?$")
_UMLAUT = re.compile(r"(?<=[aou])e")
_SHARED = frozenset(["al", "da", "de", "del", "den", "der", "di", "el", "et", "la", "van", "von"])
"""Many names have these, so they do not show two to be one."""


def first_author(authors: str) -> frozenset[str]:
    """The words of the name, whose order varies. Two spellings of it have one in common."""
    name = authors.partition(";")[0].strip()
    if _NOBODY.match(name):
        return frozenset()
    name = _UMLAUT.sub("", folded(_INITIALS.sub("", name)))
    # For O'Brien and OBrien, or Mc Donald and McDonald.
    joined = re.sub(r"[\W\d_]", "", name.partition(",")[0])
    words = {*re.findall(r"[^\W\d_]+", name), joined}
    return frozenset(word for word in words if len(word) > 1) - _SHARED
