"""Why a record got its verdict in a screening, as Markdown."""

from collections.abc import Iterator, Sequence

import numpy as np

from tholos.references.record import Record
from tholos.screening.retrieval.monitor import VERDICTS, Outcome
from tholos.screening.retrieval.ratings import Grounds, Ratings
from tholos.text.plain import clip, escape_markdown

_TITLE_CHARACTERS = 100
_SENTENCE_CHARACTERS = 300


def explanation(
    records: Sequence[Record], row: int, outcome: Outcome, grounds: Sequence[Grounds]
) -> str:
    ratings, reason = outcome.ratings, outcome.reasons[row]
    summary = [f"**{VERDICTS[reason]}** ({reason}), with a score of {ratings.scores()[row]:.3f}."]
    if VERDICTS[reason] == "contested":
        leans = ratings.scores()[row] >= outcome.suggested_from
        summary.append(f"The panel suggests {'relevant' if leans else 'irrelevant'}.")
    for name, cutoff in zip(("Irrelevant below", "Relevant from"), outcome.cutoffs, strict=True):
        if np.isfinite(cutoff):
            summary.append(f"{name} {cutoff:.3f}.")
    if ratings.agreed is not None:
        summary.append(f"The experts reached {'' if ratings.agreed[row] else 'no '}agreement.")
    parts = [f"## {_name(records[row])}", " ".join(summary), "\n".join(_table(ratings, row))]
    for expert, each in zip(ratings.experts, grounds, strict=True):
        if lines := "\n".join(_reasons(each, records)):
            parts += [f"### {expert}", lines]
    return "\n\n".join(parts)


def _table(ratings: Ratings, row: int) -> Iterator[str]:
    rounds = [values for values in ratings.values[:, :, row] if np.isfinite(values).all()]
    yield "| Expert | Weight |" + "".join(f" Round {n + 1} |" for n in range(len(rounds)))
    yield "|---" * (len(rounds) + 2) + "|"
    for expert, say, *values in zip(ratings.experts, ratings.says, *rounds, strict=True):
        yield f"| {expert} | {say:g} |" + "".join(f" {value:.3f} |" for value in values)


def _reasons(grounds: Grounds, records: Sequence[Record]) -> Iterator[str]:
    for side, terms in (("For", grounds.terms_for), ("Against", grounds.terms_against)):
        if terms:
            yield f"- {side}: {escape_markdown(', '.join(terms))}"
    for sentence in grounds.sentences:
        yield f"- “{escape_markdown(clip(sentence, _SENTENCE_CHARACTERS))}”"
    for row in grounds.nearest:
        yield f"- Near the relevant example {_name(records[row])}"


def _name(record: Record) -> str:
    title = clip(record.title or record.abstract, _TITLE_CHARACTERS)
    return escape_markdown(": ".join(filter(None, [record.id, title])))
