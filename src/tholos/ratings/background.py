"""What people said about themselves, under their pseudonyms."""

from pydantic import BaseModel

from tholos.ratings.sheets import AnswerStatus
from tholos.runs.entries import Value
from tholos.runs.run import Run


class BackgroundAnswer(BaseModel):
    panelist: str
    item: str
    item_text: str
    status: AnswerStatus = "missing"
    value: Value = None
    text: str | None = None


def background_of(run: Run) -> list[BackgroundAnswer]:
    """Each question, for each person who consented and has not been erased."""
    erased = {id for id, left in run.fieldwork.withdrawn.items() if left.erased}
    items, found = run.study.background_questions(), []
    for seat in run.panel:
        if seat.id in run.fieldwork.background and seat.id not in erased:
            given = {
                answer.item: answer.model_dump(include={"status", "value", "text"})
                for answer in run.fieldwork.background[seat.id]
            }
            found += [
                BackgroundAnswer(
                    panelist=seat.id, item=i.id, item_text=i.text, **given.get(i.id, {})
                )
                for i in items
            ]
    return found
