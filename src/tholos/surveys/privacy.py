"""Keep addresses, and the ids and names in the files, out of what is logged."""

import re
from collections.abc import Iterable

from tholos.text.contacts import EMAIL, without_contacts
from tholos.text.mentions import Names
from tholos.text.plain import clean

REMOVED = "[removed]"

_IP = re.compile(
    r"(?<![\d.])(?:\d{1,3}\.){3}\d{1,3}(?!\.?\d)"
    r"|(?<![\w:])(?:(?:[\da-f]{1,4}:){7}[\da-f]{1,4}"
    r"|(?:[\da-f]{1,4}:){1,6}:(?:[\da-f]{1,4}:){0,5}[\da-f]{1,4})(?!\w)",
    re.IGNORECASE,
)
_OUTLINE = re.compile(r"\d(\.\d\d?){3}[.:)]? (?=\w)")  # "1.2.3.4 Pain" is an item's number.
_WORD = re.compile(r"[^\W_]+")


def is_address(text: str) -> bool:
    return bool(EMAIL.fullmatch(text) or _IP.fullmatch(text))


def safe_header(header: str) -> str:
    number = found[0] if (found := _OUTLINE.match(header)) else ""
    return number + _without_addresses(header.removeprefix(number))


def _without_addresses(text: str) -> str:
    return _IP.sub(REMOVED, EMAIL.sub(REMOVED, text) if "@" in text else text)


class Scrubber:
    """Removes private values from text. It looks words up, so a larger panel is no slower."""

    def __init__(self, private: Iterable[str], *, parts: bool) -> None:
        """Set `parts` for text that people wrote. That also removes telephone numbers, and first or
        last names that stand alone or are known only from an address."""
        self._phrases: set[tuple[str, ...]] = set()
        self._as_written = set(private)
        people = [("", value) for value in self._as_written if EMAIL.fullmatch(value)]
        for value in self._as_written:
            words = tuple(_WORD.findall(value.casefold()))
            # A bare number or letter is far more often a rating or a word than an id.
            if "@" in value or len(value) < (5 if value.isdecimal() else 2) or not words:
                continue
            is_lowercase_word = value.islower() and len(words) == 1
            if parts and all(map(str.isalpha, words)) and not is_lowercase_word:
                people.append((value, ""))
            else:
                self._phrases.add(words)
        self._names = Names(people, mark=REMOVED) if parts else None
        self._starts = {phrase[0] for phrase in self._phrases}
        self._lengths = sorted({len(phrase) for phrase in self._phrases}, reverse=True)

    def __call__(self, text: str) -> str:
        text = self._without_ids(_without_addresses(clean(text)))
        if self._names:
            text = without_contacts(self._names.removed(text, parts=True), REMOVED, REMOVED)
        return text

    def _without_ids(self, text: str) -> str:
        if self._starts.isdisjoint(_WORD.findall(text.casefold())):
            return text
        found = list(_WORD.finditer(text))
        words = [match[0].casefold() for match in found]
        kept, done = [], 0
        for place, match in enumerate(found):
            # "will" and "mark" are names only with a capital.
            common = match[0].isalpha() and match[0].islower() and match[0] not in self._as_written
            for length in self._lengths if match.start() >= done else ():
                phrase = tuple(words[place : place + length])
                if phrase in self._phrases and not (common and len(phrase) == 1):
                    kept += [text[done : match.start()], REMOVED]
                    done = found[place + len(phrase) - 1].end()
                    break
        return "".join(kept) + text[done:]
