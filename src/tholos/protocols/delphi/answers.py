"""Ask a panelist. They see their role, their evidence, their own answers and the reports."""

import json
import re
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator

from tholos.evidence.passages import Passage
from tholos.models.prompt import (
    TOKENS_PER_WORD,
    Message,
    Profile,
    Prompt,
    estimate_tokens,
    message_tokens,
)
from tholos.models.replies import Text, parse, require_words, schema_of
from tholos.panels import materials
from tholos.panels.anonymous import report_as_shown
from tholos.panels.passages import cite, quotable, retold, search_for
from tholos.panels.templates import answer_words, render, role_of
from tholos.panels.window import fit
from tholos.protocols.delphi.feedback import feedback
from tholos.protocols.delphi.small import outlines
from tholos.runs.entries import Answer, Key, Seat
from tholos.runs.events import Answered, Event
from tholos.runs.run import Run
from tholos.runs.steps import Ask
from tholos.study.items import QUESTION
from tholos.text.plain import clip, fingerprint

_GUIDED_TEMPERATURE = 0.6
_QUESTION_CHARACTERS = 400
_QUOTE_TOKENS = 120
_MARGIN_TOKENS = 20
_IS_JSON = re.compile(r'(?:```\w*\s*)?(?:\{\s*"|null$)')


class _FirstAnswer(BaseModel):
    answer: Text


class _LaterAnswer(_FirstAnswer):
    view: Annotated[Literal["kept", "revised"], BeforeValidator(lambda view: str(view).lower())]


def ask_panelist(run: Run, number: int, index: int, answer_id: str) -> Ask:
    seat, model = run.panel[index], run.study.seat_model(index)
    profile = run.profile(model)
    earlier = run.earlier_answers(seat.id, number)
    previous = earlier[-1][1].text if earlier else None
    key = Key(number, "answer", seat.id, QUESTION)
    reports_read = range(1, 1 if run.study.feedback == "none" else number)

    def read(text: str) -> list[Event]:
        if profile.guided:
            revised = outlines.changed_mind(run.study, text)
        elif number > 1:
            reply = parse(text, _LaterAnswer)
            text, revised = require_words(reply.answer), reply.view == "revised"
        elif _IS_JSON.match(text):  # not asked for, but some models know nothing else
            text = require_words(parse(text, _FirstAnswer).answer)
        shown = _passages(run, profile, seat, key)
        read = _prompt(run, profile, seat, number, []).messages if shown else []
        text, citations = cite(text, shown, " ".join(message.text for message in read))
        changed = (
            None if previous is None else revised and fingerprint(text) != fingerprint(previous)
        )
        answer = Answer(
            id=answer_id, panelist=seat.id, text=text, revised=changed, citations=citations
        )
        return [Answered(round=number, answer=answer)]

    def on_failure(error: str) -> list[Event]:
        failed = Answer(id=answer_id, panelist=seat.id, status="failed", error=error)
        return [Answered(round=number, answer=failed)]

    return Ask(
        key,
        model,
        lambda: _prompt(run, profile, seat, number, _passages(run, profile, seat, key)),
        read,
        on_failure,
        sources=[*(a.id for _, a in earlier), *(f"report:{past}" for past in reports_read)],
        search=search_for(run, index, _queries(run, seat, number), materials.PASSAGES),
    )


def _queries(run: Run, seat: Seat, number: int) -> list[str]:
    """What the user's notes, the panelist's own view and the facilitator's questions are about."""
    question = clip(run.study.question, _QUESTION_CHARACTERS)
    last = run.rounds[number - 2] if number > 1 and run.study.shows_reasons else None
    report = report_as_shown(run, last) if last and last.report else None
    return [
        *(note.text for note in run.notes_for(number)[-1:]),
        f"{question} {' '.join(seat.beliefs) or seat.background}",
        *(asked.text for asked in (report.questions[:1] if report else [])),
        question,
    ]


def _passages(run: Run, profile: Profile, seat: Seat, key: Key) -> list[Passage]:
    """Those that there is room for. Older exchanges give way to them, but not the last answer."""
    if not run.retrieved.get(key):
        return []
    bare = _prompt(run, profile, seat, key.round, [])
    system, *history, request = bare.messages
    kept = message_tokens([system, *history[-1:], request]) + _MARGIN_TOKENS
    room = profile.window - bare.reply_tokens - kept - _QUOTE_TOKENS * profile.guided
    about = " ".join(_queries(run, seat, key.round))
    return materials.passages_for(run, key, profile, min(room, profile.window // 4), about)


def _prompt(run: Run, profile: Profile, seat: Seat, number: int, passages: list[Passage]) -> Prompt:
    study = run.study
    words = answer_words(study, profile)
    # Twice the length asked for: models overshoot, and most languages cost more than English.
    reply_tokens = int(2 * words * TOKENS_PER_WORD) + 120
    system = Message("system", render(study, profile, "panelist", **role_of(seat)))
    request = _request(run, profile, seat, number, passages)
    outline = outlines.outline(run, seat, number, words) if profile.guided else []
    if outline and (quotes := _fresh_quotes(run, seat, number, passages)):
        outline.append(quotes)
    reply_tokens += sum(max(map(estimate_tokens, openings)) for openings in outline)
    room = profile.window - reply_tokens - message_tokens([system, request])
    messages = [system, *_history(run, profile, seat, number, room), request]
    if profile.guided:
        temperature = _GUIDED_TEMPERATURE if study.temperature is None else study.temperature
        return Prompt(messages, reply_tokens, outline=outline, temperature=temperature)
    schema = schema_of(_LaterAnswer) if number > 1 else None
    return Prompt(messages, reply_tokens, schema, temperature=study.temperature)


def _fresh_quotes(run: Run, seat: Seat, number: int, passages: list[Passage]) -> list[str]:
    """Given the chance, a guided model quotes the same sentence in every round."""
    earlier = " ".join(answer.text or "" for _, answer in run.earlier_answers(seat.id, number))
    offered = quotable(passages, " ".join(_queries(run, seat, number)))
    return [quote for quote in offered if quote.rpartition(" [")[0] not in earlier]


def _history(run: Run, profile: Profile, seat: Seat, number: int, room: int) -> list[Message]:
    """As many of the latest exchanges as fit, and always the last answer, cut if need be."""
    history: list[Message] = []
    for past, answer in reversed(run.earlier_answers(seat.id, number)):
        text = retold(answer.text or "", answer.citations)
        if not history:  # Another model may have written it, or one that overran its limit.
            [text] = fit([text], max(room - _MARGIN_TOKENS, profile.window // 8))
        if past > 1 and not profile.guided:
            view = "revised" if answer.revised else "kept"
            text = json.dumps({"answer": text, "view": view}, ensure_ascii=False)
        exchange = [_request(run, profile, seat, past, []), Message("assistant", text)]
        room -= message_tokens(exchange)
        if room < 0:
            return history or [Message("user", f"Round {past}."), exchange[1]]
        history[:0] = exchange
    return history


def _request(
    run: Run, profile: Profile, seat: Seat, number: int, passages: list[Passage]
) -> Message:
    text, note = _task(run, profile, seat, number), materials.notes(run, number, profile)
    return Message("user", materials.preceded(text, by=passages, note=note))


def _task(run: Run, profile: Profile, seat: Seat, number: int) -> str:
    if number == 1:
        return render(run.study, profile, "first_round", **role_of(seat))
    if profile.guided and run.study.shows_reasons:
        report = outlines.feedback(run, seat, number, profile.window // 4)
    else:
        report = feedback(run, run.rounds[number - 2], profile.window // 4, reader=seat.id)
    shown = {"round": number, "report": report, "feedback": run.study.feedback}
    return render(run.study, profile, "later_round", **shown, **role_of(seat))
