"""Round 2: with the list before them, the members explain the entries that cover their ideas."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from pydantic import BaseModel

from tholos.models.prompt import TOKENS_PER_WORD, Prompt
from tholos.models.replies import BadReply, Text, object_schema, parse, require_words
from tholos.panels.anonymous import anonymous
from tholos.panels.small.phrases import phrases_for
from tholos.panels.templates import answer_words
from tholos.panels.window import fit
from tholos.protocols.nominal import parts
from tholos.protocols.nominal.results import CLARIFYING, IDEAS, listed_in
from tholos.protocols.nominal.seats import Member, awaited
from tholos.runs.entries import Idea, Point
from tholos.runs.events import Drafted, Event, Listed
from tholos.runs.run import Round, Run
from tholos.runs.steps import Ask, Decide, Step
from tholos.text.plain import fingerprint, one_line

SHARE_OF_WORDS = 5
"""An explanation gets a fifth of an answer's length."""
MOST_OTHERS = 60
_LEAST_WORDS = 10
_GUIDED_TOKENS = 120


class _Explanations(BaseModel):
    explanations: dict[str, Text]


def ask(run: Run, round: Round) -> list[Step]:
    """A member whose ideas never arrived has nothing to explain, and still votes."""
    ideas, first = listed_in(run, IDEAS), run.rounds[IDEAS - 1]
    by_answer: dict[str, dict[str, Idea]] = defaultdict(dict)
    for idea in ideas:
        for covered in idea.covers:
            by_answer[covered.answers[0]][idea.id] = idea
    steps: list[Step] = []
    for member in awaited(run, round):
        if written := first.given(member.seat.id):
            own, guided = list(by_answer[written.id].values()), member.profile.guided
            steps += _one_by_one(member, own) if guided else [_ask(member, own, ideas)]
    return steps


def relist(run: Run) -> Decide:
    said: dict[str, list[Point]] = defaultdict(list)
    drafts = {
        key.panelist: draft
        for key, draft in run.drafts.items()
        if (key.round, key.purpose) == (CLARIFYING, "answer")
    }
    for answer in run.rounds[CLARIFYING - 1].counted or []:
        for id, text in drafts[answer.panelist].items():
            if words := anonymous(run.seats[answer.panelist], text):
                said[id].append(Point(text=words, answers=[answer.id]))
    ideas = [i.model_copy(update={"explanations": said[i.id]}) for i in listed_in(run, IDEAS)]
    return Decide(Listed(round=CLARIFYING, ideas=ideas))


def _answer(member: Member, own: Sequence[Idea], said: Mapping[str, str]) -> list[Event]:
    lines = [f"- **{idea.id}. {idea.text}** {said[idea.id]}" for idea in own if idea.id in said]
    return [Drafted(key=member.key, draft=dict(said)), member.answered(text="\n".join(lines))]


def _ask(member: Member, own: list[Idea], ideas: Sequence[Idea]) -> Ask:
    ids = [idea.id for idea in own]

    def read(text: str) -> list[Event]:
        given = parse(text, _Explanations).explanations
        said = {parts.label_in(id): one_line(words) for id, words in given.items()}
        said = {id: require_words(said[id]) for id in ids if fingerprint(said.get(id, ""))}
        if not said:
            raise BadReply("the reply explained none of the panelist's ideas")
        return _answer(member, own, said)

    def prompt() -> Prompt:
        yours = [_as_written(member, idea) for idea in own]
        mine = dict(zip(ids, fit(yours, member.profile.window // 6), strict=True))
        room = parts.room_in(_prompt(member, mine, {}), member.profile)
        others = {idea.id: idea.text for idea in ideas if idea.id not in mine}
        shown = parts.split(others, room, 1, MOST_OTHERS) if room > 0 else []
        return _prompt(member, mine, shown[0] if shown else {})

    return Ask(member.key, member.model, prompt, read, member.failed, [f"report:{IDEAS}"])


def _as_written(member: Member, idea: Idea) -> str:
    """So that they can tell whether the merged wording is still their idea."""
    answer = member.run.rounds[IDEAS - 1].given(member.seat.id)
    assert answer
    mine = [c.text for c in idea.covers if answer.id in c.answers and c.text != idea.text]
    return f"{idea.text} (You wrote: {' '.join(mine)})" if mine else idea.text


def _prompt(member: Member, own: Mapping[str, str], others: Mapping[str, str]) -> Prompt:
    study = member.run.study
    words = max(answer_words(study, member.profile) // SHARE_OF_WORDS, _LEAST_WORDS)
    messages = member.messages(
        "clarify", [], ideas=parts.listing(own), others=parts.listing(others), words_each=words
    )
    schema = object_schema({"explanations": object_schema({id: {"type": "string"} for id in own})})
    tokens = len(own) * int(2 * words * TOKENS_PER_WORD) + 40
    return Prompt(messages, tokens, schema, temperature=study.temperature)


def _one_by_one(member: Member, own: Sequence[Idea]) -> list[Step]:
    """A guided model explains one idea a call, and reads no other."""
    run, said = member.run, {}
    steps: list[Step] = []
    for idea in own:
        key = replace(member.key, purpose="explain", item=idea.id)
        if key in run.drafts:
            said[idea.id] = run.drafts[key]
        else:
            steps.append(_ask_about(member, idea))
    return steps or [Decide(event) for event in _answer(member, own, said)]


def _ask_about(member: Member, idea: Idea) -> Ask:
    key = replace(member.key, purpose="explain", item=idea.id)

    def prompt() -> Prompt:
        messages = member.messages("clarify", [], ideas=idea.text, others="", words_each=20)
        return member.outlined(messages, _GUIDED_TOKENS, [[phrases_for(member.run.study).example]])

    def read(text: str) -> list[Event]:
        return [Drafted(key=key, draft=one_line(text))]

    return Ask(key, member.model, prompt, read, member.failed_in_part, [f"report:{IDEAS}"])
