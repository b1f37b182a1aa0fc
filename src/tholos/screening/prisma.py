"""The counts for the identification and screening boxes of a PRISMA 2020 diagram."""

from collections import Counter

from tholos.runs.run import Run
from tholos.runs.screening.counts import Prisma
from tholos.runs.screening.standings import PEOPLE, standing
from tholos.text.plain import count, listed

NO_REASON = "No reason given"


def prisma(run: Run) -> Prisma:
    collection = run.collection
    standings = [standing(run, id) for id in collection.records]
    by_people = [each for each in standings if each.by in PEOPLE]
    by_hand = Counter(each.verdict for each in by_people)
    others = Counter(each.held or each.verdict for each in standings if each.by not in PEOPLE)
    excluded = (each for each in by_people if each.verdict == "irrelevant")
    return Prisma(
        identified=len(collection.imported),
        sources=[source for search in collection.searches for source in search.sources],
        duplicates=len(collection.merges),
        excluded_automatically=others["irrelevant"],
        included_automatically=others["relevant"],
        excluded=by_hand["irrelevant"],
        included=by_hand["relevant"],
        unsure=by_hand["contested"],
        unread=others["contested"],
        conflicts=others["conflict"],
        read_once=others["once"],
        reasons=dict(Counter(each.reason or NO_REASON for each in excluded).most_common()),
    )


def nonzero_counts(*pairs: tuple[int, str]) -> list[str]:
    return [f"{total:,} {what}" for total, what in pairs if total]


def outcome_line(counts: Prisma) -> str:
    unique = counts.identified - counts.duplicates
    parts = [
        f"{counts.included + counts.included_automatically:,} relevant",
        f"{counts.excluded + counts.excluded_automatically:,} irrelevant",
        *nonzero_counts(
            (counts.unsure, "unsure"),
            (counts.conflicts, "in conflict"),
            (counts.read_once, "read by one screener only"),
            (counts.unread, "not read"),
        ),
    ]
    return f"Of {count(unique, 'record')}: {listed(parts)}."
