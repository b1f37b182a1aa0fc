"""An answer and its citations in words."""

from collections.abc import Sequence

from tholos.documents.blocks import Block, Bullet, Bullets, Paragraph
from tholos.evidence.passages import Citation, Passage
from tholos.runs.run import Run


def place(cited: Citation | Passage) -> str:
    if cited.source is None:
        return "no such source"
    return f"{cited.source}, page {cited.page}" if cited.page else cited.source


def standing(citation: Citation) -> str:
    """What code found when it checked the citation."""
    if citation.verified:
        return "quote verified"
    if citation.source is None:
        return "unverified: in no passage that the model was shown"
    if citation.doubtful:
        return "unverified: the quote is not in the source"
    return "not quoted, so not checked"


def citation_bullets(citations: Sequence[Citation]) -> list[Bullet]:
    return [
        Bullet(f"{place(citation)} ({standing(citation)})", f"[{number}]")
        for number, citation in enumerate(citations, 1)
    ]


def spelled_out(text: str, citations: Sequence[Citation]) -> str:
    """With each marker replaced by its source, for a text that stands without its list."""
    for bullet in citation_bullets(citations):
        text = text.replace(bullet.label, f"[{bullet.text}]")
    return text


def cited_passages(run: Run) -> list[Passage]:
    answers = (answer for round in run.rounds for answer in round.answers.values())
    ids = dict.fromkeys(citation.passage for answer in answers for citation in answer.citations)
    return [run.passages[id] for id in ids if id and id in run.passages]


def said_blocks(text: str, citations: Sequence[Citation]) -> list[Block]:
    cited = citation_bullets(citations)
    return [Paragraph(text, "speech"), *[Bullets(cited)] * bool(cited)]
