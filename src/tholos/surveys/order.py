"""Put rounds in order by what they are called."""

import math
import re
from collections.abc import Sequence
from pathlib import PurePath

from tholos.surveys.answers import Collected
from tholos.surveys.roles import spaced

ROUND_IN_NAME = re.compile(r"(?<![a-z])(?:round|wave|runde|ronda|r)[ _-]?(\d+)", re.IGNORECASE)
NUMBER_WORDS = {
    word: number
    for words in (
        "first second third fourth fifth sixth",
        "1st 2nd 3rd 4th 5th 6th",
        "one two three four five six",
        "i ii iii iv v vi",
    )
    for number, word in enumerate(words.split(), 1)
}
_FILE_WORD = re.compile(r"\d(?:st|nd|rd|th)\b|\d{1,18}|[^\W\d]+")
_DAY_OR_MONTH_FIRST = re.compile(r"\b\d\d?[-./]\d\d?[-./]\d{2,4}\b")
_UNORDERED = (
    "The rounds' names give no order, so they were read in order of appearance. If that is wrong, "
    "number them."
)


def natural_key(name: str) -> list[tuple[int, str]]:
    """Return a sort key that puts 2 before 10."""
    parts = re.findall(r"(\d{1,18})|(\D+)", name.casefold())
    return [(int(number or -1), text) for number, text in parts]


def order_of_files(names: Sequence[str]) -> list[int]:
    """Return the names' indexes in the order of the rounds that they name, or else as given."""
    stems = [PurePath(name).stem for name in names]
    words = [set(_FILE_WORD.findall(spaced(stem))) for stem in stems]
    shared = set.intersection(*words)
    places = [_file_place(stem, own - shared) for stem, own in zip(stems, words, strict=True)]
    known = {place: index for index, place in enumerate(places) if place is not None}
    if len(known) < len(names):
        return list(range(len(names)))
    return [known[place] for place in sorted(known)]


def _file_place(stem: str, own: set[str]) -> float | None:
    """Return where a file's round comes, or None. `own` holds the words that some names lack."""
    if found := ROUND_IN_NAME.search(stem):
        return int(found[1])
    if len(ordinals := own & NUMBER_WORDS.keys()) == 1:
        return NUMBER_WORDS[ordinals.pop()]
    if own & {"final", "last"}:
        return math.inf
    if own & {"initial", "baseline"}:
        return 0
    if date := re.search(r"(\d{4})-(\d\d)-(\d\d)", stem):
        return int("".join(date.groups()))
    return int(own.pop()) if len(own) == 1 and min(own).isdecimal() else None


def sort_rounds(rounds: list[Collected]) -> None:
    """Sort rounds by their labels. If the labels give no order, add a warning instead."""
    if len(rounds) < 2 or not all(round.label for round in rounds):
        return
    if all(any(_place(round.label)) for round in rounds):
        rounds.sort(key=lambda round: (_place(round.label), natural_key(round.label)))
    elif not any(_UNORDERED in round.warnings for round in rounds):
        rounds[0].warnings.append(_UNORDERED)


def _place(label: str) -> tuple[bool, list[int]]:
    if _DAY_OR_MONTH_FIRST.search(label):
        return False, []
    words = re.findall(r"\d{1,18}|[^\W\d_]+", label)
    numbers = [NUMBER_WORDS.get(w) or int(w) for w in words if w.isdecimal() or w in NUMBER_WORDS]
    return not numbers and bool({"final", "last"} & set(words)), numbers
