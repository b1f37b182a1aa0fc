"""Read people from a CSV or Excel sheet, or from pasted lines.

A misread row would send a private link to the wrong person, so what is unclear is refused.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tholos.errors import InputError
from tholos.files.encodings import SAVE_IT, log_guess
from tholos.files.formulas import as_written
from tholos.files.tables import Rows, read_grids, split_rows
from tholos.study.people_list import Listed
from tholos.text.plain import clip, one_line, words

_HEADINGS = {
    "email": r"(?:contact|work|primary|recipient)?e?mail(?:address|adresse|id)?\d?|courriel|correo",
    "first": r"(?:recipient)?(?:first|given|fore|f)names?|first|vorname|prénom",
    "last": r"(?:recipient)?(?:last|family|sur|l)name|last|nachname|apellidos?",
    "name": r"(?:full|display|contact|expert|participant|panell?ist)?s?names?|nom|nombre",
    "group": r"(?:stakeholder|panel|expert|participant|sub)?group(?:name|s|e)?|gruppe|grupo",
}
# These may also head a column of numbers, or be the sheet's title.
_LESSER_HEADINGS = {
    "name": r"(?:panell?ist|participant|expert|member|person|contact|invitee)s?",
    "group": r"stakeholders?(?:type|category)?",
}
_MOST_TITLE_ROWS = 20
_BRACKETED = re.compile(r"([^<]{0,300}?) ?[<(\[] ?([^<>()\[\]@]*@[^<>()\[\]]*?) ?[>)\]]")
_NOTE = re.compile(r"(?:grand )?total\b|notes?\b|[#*]|.*(?:: |\b20\d\d\b)", re.IGNORECASE)
_FORMS = "Write `Name, address, group`, or add a header row."

Numbered = dict[int, list[str]]


def read_people(path: Path, *, warn: bool = False) -> list[Listed]:
    """Columns other than names, address and group are the author's own.

    `warn` reports a guessed encoding. The report may show a name, so a server's log gets none.
    """
    grids = read_grids(path, fix=SAVE_IT)
    if warn:
        log_guess(path, grids[0].guessed_encoding, grids[0].text())
    sheets = {grid.sheet: _numbered(grid.rows) for grid in grids}
    lists = {name: rows for name, rows in sheets.items() if _header(rows) or _is_bare_list(rows)}
    if len(lists) > 1:
        raise InputError(
            f"{path} has people on several sheets ({', '.join(map(str, lists))}). Put them on "
            "one, with a group column, and remove the others."
        )
    if not lists:
        raise InputError(
            f"{path} has no column headed 'name' or 'email'. Add a header row; the columns may be "
            "name (or first name and last name), email and group."
        )
    (rows,) = lists.values()
    if not (people := list(_people(rows, f"{path}, row"))):
        raise InputError(f"{path} lists nobody. Put one person on each row below the header.")
    return people


def pasted_people(text: str) -> list[Listed]:
    """Typed lines, a mail's recipients, or cells that were copied from a spreadsheet."""
    rows = _numbered([_cells(line) for line in text.splitlines()])
    if _header(rows):
        rows = _numbered(split_rows(Path("The pasted people"), text))
    return list(_people(rows, "Line"))


def people_on_a_line(line: str, where: str) -> Iterator[Listed]:
    return _unheaded(_tidied(_cells(line)), where)


def _cells(line: str) -> list[str]:
    separator = next((each for each in "\t;|" if each in line.rstrip("; ")), ",")
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:  # too long or broken for any name, which the checks then say
        return [line]


def _tidied(row: list[str]) -> list[str]:
    # Addresses that were copied from a web page bring invisible marks along.
    return [as_written(one_line(re.sub("[\u200b\u200e\u200f\u2060]", "", cell))) for cell in row]


def _numbered(rows: Rows) -> Numbered:
    """Without blank rows, rules and code fences."""
    tidied = enumerate(map(_tidied, rows), 1)
    return {n: row for n, row in tidied if not re.fullmatch(r"```\w*|[^\w@]*", "".join(row))}


def _has_address(row: list[str]) -> bool:
    return any("@" in cell for cell in row)


def _is_bare_list(rows: Numbered) -> bool:
    return _has_address(next(iter(rows.values()), []))


def _header(rows: Numbered) -> tuple[int, dict[str, int]] | None:
    """The row that names the most columns, as a title may name one too."""
    top = list(rows)[:_MOST_TITLE_ROWS]
    clear = [n for n in top if _headed(rows[n], _HEADINGS).keys() - {"group"}]
    lesser = [n for n in top if "name" in _places(rows[n][:1]) and not _has_address(rows[n])]
    if not (clear or lesser):
        return None
    number = max(clear or lesser, key=lambda n: len(_places(rows[n])))
    places = _places(rows[number])
    if "email" not in places:
        below = (row for n, row in rows.items() if n > number)
        held = Counter(at for row in below for at, cell in enumerate(row) if "@" in cell)
        if free := [at for at, _ in held.most_common() if at not in places.values()]:
            places["email"] = free[0]
    return number, places


def _places(row: list[str]) -> dict[str, int]:
    clear, lesser = _headed(row, _HEADINGS), _headed(row, _LESSER_HEADINGS)
    if {"first", "last"} & clear.keys():
        lesser.pop("name", None)
    return lesser | clear


def _headed(row: list[str], patterns: dict[str, str]) -> dict[str, int]:
    places: dict[str, int] = {}
    for at, cell in enumerate([] if _has_address(row) else row):
        heading = "".join(words(re.sub(r"\(.*?\)|\[.*?\]|_", "", cell[:100])))
        for name, pattern in patterns.items():
            if re.fullmatch(pattern, heading):
                places.setdefault(name, at)
    return places


def _people(rows: Numbered, source: str) -> Iterator[Listed]:
    if not (header := _header(rows)):
        for number, row in rows.items():
            yield from _unheaded(row, f"{source} {number}")
        return
    start, places = header
    width = len(rows[start])
    for number, row in rows.items():
        where = f"{source} {number}"
        cells = {name: row[at] for name, at in places.items() if at < len(row) and row[at]}
        if number <= start or _places(row) == places or not (cells or _has_address(row)):
            continue
        alone = "email" in places and len(cells) == 1 and not _has_address(row)
        if alone and _NOTE.match(next(filter(None, row))):
            raise InputError(f"{where}: '{clip(' '.join(row), 40)}' is no person. Delete the row.")
        if _has_address(row[width:]):
            raise InputError(f"{where}: has more cells than the header. Quote a name with a comma.")
        name, address = _mailbox(cells.get("email", ""))
        name = _name(cells) or name
        if "@" in name:
            name, own = _mailbox(name)
            address = address or own
        yield Listed(where, {"name": name, "email": address, "group": cells.get("group")})


def _name(cells: dict[str, str]) -> str:
    """Beside a column of first or of last names, `Name` may hold the other half or the whole."""
    first, name, last = (cells.get(part, "") for part in ("first", "name", "last"))
    whole = name and ((first and last) or set(words(f"{first} {last}")) < set(words(name)))
    return name if whole else " ".join(filter(None, (first, name, last)))


def _mailbox(cell: str) -> tuple[str, str]:
    """The name and the address in `Ada <ada@example.org>`. Anything else is taken as an address."""
    cell = cell.strip(" ;,")
    if not (found := _BRACKETED.fullmatch(cell)):
        return "", cell.replace("’", "'")
    name, address = found[1].strip(" \"'“”"), found[2].replace("’", "'")
    if "@" in name:
        return "", address if name.casefold() == address.casefold() else cell
    return name, address


def _unheaded(row: list[str], where: str) -> Iterator[Listed]:
    filled = [cell for cell in row if cell]
    places = [at for at, cell in enumerate(filled) if "@" in cell]
    if len(places) > 1 and len(places) == len(filled):  # a mail's recipients
        for name, address in map(_mailbox, filled):
            yield Listed(where, {"name": name, "email": address})
        return
    if not places:
        name, address, *rest = [*row, ""]
    else:
        name, address = _mailbox(filled[places[0]])
        before, rest = filled[: places[0]], filled[places[0] + 1 :]
        if name:
            name = ", ".join([*before, name])  # Lovelace, Ada <ada@example.org>
        elif len(before) > 1:
            raise InputError(f"{where}: it is not clear which part is the name. {_FORMS}")
        elif before or rest:
            name, *rest = [*before, *rest]
        elif not re.search("[<>]", address) and address.count("@") == 1:
            name, _, address = address.rpartition(" ")
    rest = [cell for cell in rest if cell]
    if len(places) > 1 or len(rest) > 1:
        raise InputError(f"{where}: has more than a name, an address and a group. {_FORMS}")
    yield Listed(where, {"name": name, "email": address, "group": "".join(rest)})
