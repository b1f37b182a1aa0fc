"""The baseline: each of a run's models answers its question once, with no role and no panel.

It is given what every panelist is given: the question, the background and the shared evidence.
"""

from collections.abc import Iterator
from typing import Any

from pydantic import RootModel, TypeAdapter

from tholos.models.names import ModelRef
from tholos.models.prompt import Message, Profile, Prompt
from tholos.models.replies import BadReply, object_schema, parse
from tholos.panels import materials
from tholos.protocols.delphi.questionnaire.batches import reason_words, reply_tokens_each
from tholos.protocols.delphi.questionnaire.briefs import describe
from tholos.protocols.delphi.questionnaire.values import read_value, value_schema
from tholos.runs.entries import Key, Value
from tholos.runs.events import Drafted, Event
from tholos.runs.run import Run
from tholos.runs.steps import Ask, Search
from tholos.study.items import QUESTION, Item
from tholos.study.schema import Study
from tholos.text.plain import one_line

OUTSIDE_ROUNDS = -1
"""The round of a sweep's own steps, so that their cost is told from the panel's."""
_VALUE: TypeAdapter[Value] = TypeAdapter(Value)
_Reply = RootModel[dict[str, Any]]


def calls(study: Study) -> Iterator[tuple[Key, ModelRef, Item]]:
    models = dict.fromkeys(map(study.seat_model, study.model_seats()))
    for item in study.questionnaire():
        if item.id == QUESTION and item.kind != "open":
            for place, model in enumerate(models):
                yield Key(OUTSIDE_ROUNDS, "alone", part=str(place)), model, item


def asks(run: Run) -> list[Ask]:
    return [
        _ask(run, key, model, item)
        for key, model, item in calls(run.study)
        if key not in run.drafts and key not in run.failures
    ]


def answers(run: Run) -> list[Value]:
    """Return each model's answer, or None for a model that gave no value."""
    return [_VALUE.validate_python(run.drafts.get(key)) for key, _, _ in calls(run.study)]


def prompt(study: Study, profile: Profile, item: Item, evidence: str = "") -> Prompt:
    request = (
        f"Reply with JSON only: your reason in at most {reason_words(study, profile)} words, "
        "then your value."
    )
    if not profile.guided:
        request += " The value is null if you are unable to answer."
    text = "\n\n".join(filter(None, [evidence, study.context, describe(item), request]))
    fields = {"reason": {"type": "string"}, "value": value_schema(item, guided=profile.guided)}
    # The temperature is the one that a panelist would get.
    temperature = 0.5 if profile.guided and study.temperature is None else study.temperature
    room = reply_tokens_each(study, profile) + len(" ".join(item.options).encode())
    return Prompt([Message("user", text)], room, object_schema(fields), temperature=temperature)


def _ask(run: Run, key: Key, model: ModelRef, item: Item) -> Ask:
    study, profile = run.study, run.profile(model)

    def rendered() -> Prompt:
        room = materials.evidence_tokens(study, 0, profile)
        passages = materials.passages_for(run, key, profile, room, item.text)
        return prompt(study, profile, item, materials.preceded("", by=passages))

    def read(text: str) -> list[Event]:
        if "value" not in (reply := parse(text, _Reply).root):
            raise BadReply("the reply left out a value")
        return [Drafted(key=key, draft=_VALUE.dump_python(read_value(item, reply["value"])))]

    search = Search(one_line(item.text), study.evidence, materials.PASSAGES)
    return Ask(
        key, model, rendered, read, search=search if study.evidence or study.search else None
    )
