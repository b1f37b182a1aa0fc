"""Join the columns of an estimate and its bounds, such as `q1_low`, `q1_best` and `q1_high`."""

import re
from collections import defaultdict

from tholos.errors import InputError
from tholos.surveys.answers import Answers, Collected
from tholos.surveys.flags import Reading
from tholos.surveys.roles import BOUNDS, spaced
from tholos.surveys.table import Table, listed, quoted
from tholos.text.plain import count

_FILLER = re.compile(
    r"\b(bound|limit|estimate|est|guess|value|plausible|realistic|most|case|percentile|your|the)\b"
)
_CONFIDENCE = re.compile(r" ?\b(confidence|conf|certainty)\b")


def _words(header: str) -> str:
    return _FILLER.sub("", spaced(re.sub(r"(?<=\d)(?=[^\W\d])(?!th)", " ", header)))


def _bound_in(header: str) -> tuple[str, str]:
    """The header's other words, and which bound it names, if it names one."""
    words = _words(header)
    for bound, pattern in BOUNDS.items():
        if found := [*pattern.finditer(words)]:
            rest = words[: found[-1].start()] + words[found[-1].end() :]
            # In "High tide, best guess", the last such word is the bound.
            if not any(other.search(words, found[-1].end()) for other in BOUNDS.values()):
                return " ".join(rest.split()), bound
    return " ".join(words.split()), ""


def join_bounds(table: Table, collected: Collected, reading: Reading) -> None:
    if reading.bound or reading.columns == "items":
        return
    families: dict[tuple[str, str], dict[str, Answers]] = defaultdict(dict)
    for answers in collected.items:
        stem, bound = _bound_in(answers.text)
        families[answers.section, stem].setdefault(bound, answers)
    gone: set[int] = set()
    for (section, stem), family in families.items():
        lower, upper = family.get("lower"), family.get("upper")
        best = family.get("best") or family.get("")
        if not _are_bounds(table, reading, lower, best, upper) or not best:
            continue
        for name, part in (("lower", lower), ("upper", upper)):
            if part:
                setattr(best, name, part.values)
                best.comments = part.comments | best.comments
                gone.add(id(part))
        if spaced(best.text) != stem:
            best.text = _shared_text(best.text, (lower or upper or best).text, stem)
        table.notes.append("Took lower, best and upper values from the names (see --columns).")
        for (place, other), asked in families.items():
            if place == section and other != stem and _CONFIDENCE.sub("", other) == stem:
                gone.update(map(id, asked.values()))
                table.notes.append("Left out how confident people are of their bounds.")
    collected.items = [answers for answers in collected.items if id(answers) not in gone]


def _are_bounds(
    table: Table,
    reading: Reading,
    lower: Answers | None,
    best: Answers | None,
    upper: Answers | None,
) -> bool:
    """Raises `InputError` where they may be bounds or items."""
    parts = [part for part in (lower, best, upper) if part]
    if len(parts) < 2:
        return False
    rows = [[p.values[key] for p in parts if key in p.values] for key in parts[0].values]
    rising = 2 * sum(row == sorted(row) for row in rows) > len(rows)
    names = listed([quoted(part.text) for part in parts])
    apart = "If each is an item, add --columns items."
    if reading.kind == "rating":
        named = best and _bound_in(best.text)[1] and _is_set_apart(parts[0].text)
        if len(parts) == 3 and rising and named:
            raise InputError(
                f"{table}: {names} may be one estimate with its bounds. If so, add --kind "
                f"quantity. {apart}"
            )
        return False
    if not best:
        if rising:
            raise InputError(
                f"{table}: {names} may be bounds, but no column holds their best guess. If so, "
                f"give its column the same name, ending in 'best'. {apart}"
            )
        return False
    if reading.columns or (rising and all(_is_set_apart(p.text) for p in parts if p is not best)):
        return True
    if len(parts) == 2 and not _bound_in(best.text)[1]:
        return False  # such as "Cases" and "Cases in high season"
    raise InputError(
        f"{table}: {names} may be one estimate with its bounds. If so, add --columns bounds. "
        f"{apart}"
    )


def _is_set_apart(header: str) -> bool:
    """Whether the word for the bound stands apart from the item's own, unlike "Low income"."""
    last = _words(header).split()[-1]
    return " " not in header or any(pattern.fullmatch(last) for pattern in BOUNDS.values())


def _shared_text(best: str, bound: str, stem: str) -> str:
    """What the two headers begin with, as it was written."""
    pieces = zip(re.split(r"([\W_])", best), re.split(r"([\W_])", bound), strict=False)
    shared = ""
    for one, other in pieces:
        if one != other:
            break
        shared += one
    whole = _words(shared).split() == stem.split()
    return (shared.rstrip(" _.:,-–—([") if whole else stem) or "Estimate"


def check_bounds(collected: Collected) -> None:
    alone = outside = 0
    for answers in collected.items:
        for key in answers.lower.keys() | answers.upper.keys():
            if (best := answers.values.get(key)) is None:
                alone += 1
            elif not answers.lower.get(key, best) <= best <= answers.upper.get(key, best):
                outside += 1
    if alone:
        collected.warnings.append(f"{count(alone, 'answer')} with no best guess: read as missing.")
    if outside:
        collected.warnings.append(
            f"{count(outside, 'answer')} with the best guess outside its bounds: kept as given."
        )
