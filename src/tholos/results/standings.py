"""Where each record of a screening stands, and who put it there.

A person outranks the language models, which settle only what the retrieval panel left contested.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from tholos.record.decisions import OWNER, Choice, Verdict
from tholos.record.run import Run

VERDICTS: dict[Choice, Verdict] = {
    "include": "relevant",
    "exclude": "irrelevant",
    "unsure": "contested",
}


class Standing(NamedTuple):
    verdict: Verdict
    by: Literal["person", "models", "panel"] | None
    """None while the record waits for a person."""
    reason: str = ""


def standing(run: Run, id: str) -> Standing:
    if decision := run.collection.decided_by(OWNER).get(id):
        return Standing(VERDICTS[decision.choice], "person", decision.reason)
    return automatic(run, id)


def automatic(run: Run, id: str) -> Standing:
    """Whatever any person decided."""
    rating = run.collection.ratings.get(id)
    if rating and rating.verdict != "contested":
        return Standing(rating.verdict, "panel", rating.reason)
    if id not in run.collection.judgements:
        return Standing("contested", None, rating.reason if rating else "")
    views = run.collection.judgements[id].values()
    said = "\n".join(f"{view.choice}: {view.reason} “{view.quote}”" for view in views)
    votes = [view.choice for view in views if not view.advisory]
    agreed = votes[0] if len(votes) == len(run.panel) and len(set(votes)) == 1 else None
    if agreed == "include":
        return Standing("relevant", "models", said)
    may_exclude = run.collection.records[id].abstract and all(view.read_whole for view in views)
    if agreed == "exclude" and may_exclude:
        return Standing("irrelevant", "models", said)
    return Standing("contested", None, said)


def contested(run: Run) -> Iterator[str]:
    """What the retrieval panel hands to the language models, likeliest first."""
    collection = run.collection
    decided = collection.decided_by()
    for id, rating in collection.ratings.items():
        record = collection.records[id]
        if (
            rating.verdict == "contested"
            and id not in decided
            and (record.title or record.abstract)
        ):
            yield id


def unread(run: Run, screener: str = OWNER) -> Iterator[str]:
    """The records that wait for this person."""
    collection = run.collection
    decided, rated = collection.decided_by(screener), collection.ratings
    return (
        id
        for id in collection.records
        if id not in decided and (id not in rated or automatic(run, id).by is None)
    )
