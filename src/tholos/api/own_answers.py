"""A person's answers in a round, made from what they typed."""

from collections.abc import Callable, Mapping

from sqlalchemy import Connection

from tholos.api.typed_values import is_unable, typed_of, value_of
from tholos.errors import InputError
from tholos.record.entries import Answer
from tholos.record.people import PROPOSAL
from tholos.record.run import Round, Run
from tholos.store import people
from tholos.store.drafts import Typed
from tholos.study.items import QUESTION, Item
from tholos.text.naming import unnamer

Unnamed = Callable[[str], str]
_PROPOSING = Item(id=PROPOSAL, kind="open", text="Is anything missing? Propose an item.")


def asked(run: Run, round: Round) -> list[Item]:
    """Everything on the round's form."""
    if not round.items:
        return [Item(id=QUESTION, text=run.study.question, kind="open")]
    may_propose = run.study.propose and round.number < run.study.rounds.most
    return [*round.items, _PROPOSING] if may_propose else round.items


def logged(round: Round, panelist: str, item: Item) -> Typed:
    """It stands in for a draft, which an imported run lacks."""
    answer = round.answer(panelist, item.id)
    return typed_of(item, answer) if answer else {}


def unnaming(run: Run, connection: Connection) -> Unnamed:
    study = run.study
    items = [*study.background, *(run.rounds[-1].items if run.rounds else [])]
    public = [study.question, study.context, *(t for i in items for t in (i.text, *i.options))]
    return unnamer(people.names_and_addresses(connection, run.id), " ".join(public))


def problems(items: list[Item], typed: Mapping[str, Typed]) -> dict[str, str]:
    found = {}
    for item in items:
        try:
            value_of(item, typed.get(item.id, {}))
        except InputError as error:
            found[item.id] = str(error)
    return found


def answer_of(id: str, panelist: str, item: Item, typed: Typed, unnamed: Unnamed) -> Answer | None:
    value, text = value_of(item, typed), unnamed(typed.get("text", "")) or None
    fields = {"id": id, "panelist": panelist, "item": item.id, "text": text}
    if value is not None or (text and item.kind == "open"):
        return Answer(**fields, value=value)
    if is_unable(typed):
        return Answer(**fields, status="unable")
    return Answer(**fields, status="missing") if text else None


def answers_of(
    run: Run, round: Round, panelist: str, id: str, drafts: Mapping[str, Typed], unnamed: Unnamed
) -> list[Answer]:
    """A draft that makes no sense leaves what was submitted before it, or else only its words."""
    answers, before = [], run.rounds[round.number - 2] if round.number > 1 else Round(0)
    for item in asked(run, round):
        answer, own_id = round.answer(panelist, item.id), f"{id}/{item.id}" if round.items else id
        if (typed := drafts.get(item.id)) is not None:
            try:
                answer = answer_of(own_id, panelist, item, typed, unnamed)
            except InputError:
                words = {"text": typed.get("text", "")}
                answer = answer or answer_of(own_id, panelist, item, words, unnamed)
        if answer:
            answers.append(_compared(answer, before.given(panelist, item.id)))
    return answers


def _compared(answer: Answer, last: Answer | None) -> Answer:
    """Other words need not be another view, so only values are compared."""
    if last is None or answer.value is None or last.value is None:
        return answer
    return answer.model_copy(update={"revised": answer.value != last.value})


def is_logged(run: Run, round: Round, panelist: str, answers: list[Answer]) -> bool:
    held = (round.answer(panelist, item.id) for item in asked(run, round))
    return answers == [answer for answer in held if answer]
