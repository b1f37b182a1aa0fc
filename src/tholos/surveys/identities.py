"""Follow people from one round to the next."""

from collections import Counter
from typing import NamedTuple

from tholos.errors import InputError
from tholos.runs.entries import Seat
from tholos.surveys.answers import Collected
from tholos.surveys.cells import plain
from tholos.surveys.privacy import Scrubber
from tholos.surveys.table import listed
from tholos.text.plain import clip, count


class Panel(NamedTuple):
    seats: list[Seat]
    rounds: list[list[str]]
    """For each round, the seat of each of its people."""
    names: dict[str, str]
    """Each seat's id in the files. Never logged."""
    paired: bool
    warnings: list[str]


def seat_people(rounds: list[Collected], scrub: Scrubber) -> Panel:
    one_table = all(round.rows_of and round.rows_of == rounds[0].rows_of for round in rounds)
    paired = one_table or all(round.identified for round in rounds)
    keys, warnings = _follow_emails(rounds) if paired else ([[*r.people] for r in rounds], [])
    appearances = Counter(key for round in keys for key in round)
    why = "not every round has a column of lasting ids"
    if paired and len(rounds) > 1 and max(appearances.values()) == 1:
        paired, why = False, "no id occurs in two rounds"
    if not paired and len(rounds) > 1:
        warnings.append(
            f"The rounds are analysed unpaired, because {why}. Each has its own panelists, so "
            "stability and attrition cannot be measured. If a column does identify people, name "
            "it with --id."
        )
    ids: dict[tuple[int, str], str] = {}
    names: dict[str, str] = {}
    groups: dict[str, str] = {}
    spellings: dict[str, str] = {}
    moved: dict[str, None] = {}
    by_round: list[list[str]] = []
    for number, round in enumerate(rounds, 1):
        by_round.append([])
        for key, person in zip(keys[number - 1], round.people.values(), strict=True):
            id = ids.setdefault((0 if paired else number, key), f"p{len(ids) + 1}")
            by_round[-1].append(id)
            names.setdefault(id, person.name or id)
            if person.group:
                spelling = clip(scrub(person.group), 200)
                group = spellings.setdefault(plain(person.group).rstrip("."), spelling)
                if groups.setdefault(id, group) != group:
                    moved[id] = None
    if moved:
        warnings.append(f"Kept the first group of those whose group changes: {listed([*moved])}.")
    if groups and (ungrouped := [id for id in names if id not in groups]):
        who = f"{count(len(ungrouped), 'panelist')} ({listed(ungrouped)})"
        warnings.append(f"Counted overall but in no group, as they name none: {who}.")
    seats = [
        Seat(id=id, title=f"Panelist {id[1:]}", kind="human", group=groups.get(id)) for id in names
    ]
    return Panel(seats, by_round, names, paired, warnings)


def _follow_emails(rounds: list[Collected]) -> tuple[list[list[str]], list[str]]:
    """Return each round's keys, and warnings. A known address links a new id to its person."""
    by_key: dict[str, str] = {}
    by_email: dict[str, str] = {}
    with_email: set[str] = set()
    keys, changed = [], []
    for number, round in enumerate(rounds, 1):
        times = Counter(person.email for person in round.people.values())
        seated: dict[str, None] = {}
        for place, (key, person) in enumerate(round.people.items(), 1):
            email = person.email if times[person.email] == 1 else ""  # An office may share one.
            known = by_key.setdefault(key, by_email.get(email, key))
            if known in seated or by_email.get(email, known) != known:
                raise InputError(
                    f"{person.where}: the id and the e-mail address belong to different people in "
                    "an earlier round. Name the column to trust with --id COLUMN."
                )
            if email:
                if known in with_email and email not in by_email:
                    changed.append(f"response {place} of round {number}")
                by_email[email] = known
                with_email.add(known)
            seated[known] = None
        keys.append([*seated])
    warning = f"Paired by id, though the e-mail address is new (see --id): {listed(changed)}."
    return keys, [warning] if changed else []
