"""Follow items from one round to the next."""

import re
from collections import Counter
from typing import NamedTuple

from tholos.surveys.answers import Answers, Collected
from tholos.surveys.cells import plain
from tholos.surveys.headers import split_code
from tholos.surveys.reworded import Subject, alike, same_subject, subjects_of
from tholos.surveys.side_by_side import without_round
from tholos.surveys.table import listed

_BRACKETS = re.compile(r" ?[(\[][^()\[\]]*[)\]]")
_FEEDBACK = re.compile(
    r"\b(median|mean|iqr)( was)?[ :=]+\d|% (agree|consensus|rated)|\bround \d"
    r"|(previous|last) round"
)


class Wording(NamedTuple):
    section: str
    """Empty unless it is needed to tell items apart."""
    words: str
    code: str
    subject: Subject


def identify_items(rounds: list[Collected]) -> tuple[list[list[str]], list[str]]:
    """Each round's item ids, and warnings. The same words, or code and like words, keep an id."""
    wordings = _wordings(rounds)
    counts = (Counter(wording[:2] for wording in round) for round in wordings)
    twins = {words for counted in counts for words, times in counted.items() if times > 1}
    by_words: dict[tuple[str, str, str], str] = {}
    latest: dict[str, Wording] = {}
    all_ids, warnings = [], []
    for number, round in enumerate(wordings, 1):
        seen: Counter[tuple[str, str]] = Counter()
        keys = []
        for section, words, code, _ in round:
            seen[section, words] += 1
            # Items with the same words are told apart by their codes, or else by their order.
            mark = code or str(seen[section, words]) if (section, words) in twins else ""
            keys.append((section, words, mark))
        firsts = {by_words[key]: n for n, key in reversed([*enumerate(keys)]) if key in by_words}
        same = {place: id for id, place in firsts.items()}
        reworded = _reworded(
            {place: wording for place, wording in enumerate(round) if place not in same},
            {id: wording for id, wording in latest.items() if id not in firsts},
        )
        ids = []
        for place, (key, wording) in enumerate(zip(keys, round, strict=True)):
            id = same.get(place) or reworded.get(place) or _fresh_id(wording.code, latest)
            by_words[key], latest[id] = id, wording
            ids.append(id)
        if reworded:
            codes = {id: round[place].code for place, id in sorted(reworded.items())}
            pairs = [id if id == code else f"{id} (now {code})" for id, code in codes.items()]
            warnings.append(
                f"Round {number}: read as reworded, since the text is similar: {listed(pairs)}."
            )
        elif number > 1 and not same:
            warnings.append(
                f"Round {number} shares no item with an earlier round. To follow an item, give it "
                "the same header in each."
            )
        all_ids.append(ids)
    return all_ids, warnings


def _wordings(rounds: list[Collected]) -> list[list[Wording]]:
    found = [_round_wordings(round.items, number) for number, round in enumerate(rounds, 1)]
    counts = (Counter(words for _, words in {w[:2] for w in round}) for round in found)
    shared = {words for counted in counts for words, sections in counted.items() if sections > 1}
    return [[w if w.words in shared else w._replace(section="") for w in round] for round in found]


def _round_wordings(items: list[Answers], number: int) -> list[Wording]:
    words = list(map(_words, without_round([answers.text for answers in items], number)))
    parts = zip(items, words, subjects_of(words), strict=True)
    return [Wording(answers.section, own, answers.code, subject) for answers, own, subject in parts]


def _words(header: str) -> str:
    """Without the item's number, or the last round's results in brackets."""
    text = plain(split_code(header)[1])
    return _BRACKETS.sub(lambda found: "" if _FEEDBACK.search(found[0]) else found[0], text)


def _reworded(new: dict[int, Wording], earlier: dict[str, Wording]) -> dict[int, str]:
    """An item like the earlier one with its code is matched to the one that it is most like."""
    by_code = {(w.section, w.code): w.words for w in earlier.values() if w.code}
    bags = {id: set(wording.words.split()) for id, wording in earlier.items()}
    pairs = []
    for place, (section, words, code, _) in new.items():
        namesake = by_code.get((section, code))
        # Tools renumber questions, so a code alone does not show that an item is the same.
        if namesake is None or not alike(namesake, words):
            continue
        bag = set(words.split())
        least = _overlap(bag, set(namesake.split()))
        for id, before in earlier.items():
            if before.section == section and (score := _overlap(bag, bags[id])) >= least:
                pairs.append((-score, before.code != code, place, id))
    matched: dict[int, str] = {}
    taken = set()
    for _, _, place, id in sorted(pairs):
        old, now = earlier[id], new[place]
        free = place not in matched and id not in taken
        if free and same_subject(old.subject, now.subject) and alike(old.words, now.words):
            matched[place] = id
            taken.add(id)
    return matched


def _overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / (len(one | other) or 1)


def _fresh_id(code: str, used: dict[str, Wording]) -> str:
    id, number = code[:100], len(used)
    while not id or id in used:
        number += 1
        id = f"i{number}"
    return id
