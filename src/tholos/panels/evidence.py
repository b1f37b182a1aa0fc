"""The passages that answers cite, each with what code found when it checked their quotes."""

from collections import defaultdict

from tholos.documents.blocks import Block, Bullet, Bullets, Group, Paragraph
from tholos.panels.citations import place, standing
from tholos.runs.run import Run
from tholos.text.plain import count


def evidence(run: Run) -> list[Block]:
    uses: dict[str, list[Bullet]] = defaultdict(list)
    for round in run.rounds:
        for answer in round.answers.values():
            for number, cited in enumerate(answer.citations, 1):
                quote = f"“{cited.quote}” " if cited.quote else ""
                use = Bullet(f"{quote}({standing(cited)})", f"{answer.id} [{number}]")
                uses[cited.passage or ""].append(use)
    blocks: list[Block] = []
    for id, cited_by in uses.items():
        passage = run.passages.get(id)
        title = Paragraph("", label=place(passage) if passage else "No such source")
        text = [Paragraph(passage.text, "quote")] if passage else []
        blocks.append(Group("passage", [title, *text, Bullets(cited_by)], id))
    return blocks


def evidence_caveat(run: Run) -> list[str]:
    if not run.retrieved:
        return []
    answers = (answer for round in run.rounds for answer in round.answers.values())
    quotes = [c for answer in answers for c in answer.citations if c.verified or c.doubtful]
    if not quotes:
        return ["The panel had evidence to search, and quoted none of it."]
    return [
        f"Code found {sum(quote.verified for quote in quotes)} of {count(len(quotes), 'quote')} in "
        "the sources; any other is marked unverified. That shows a quote is real, not that it is "
        "true or that it supports the point."
    ]
