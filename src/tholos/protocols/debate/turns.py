"""Ask a persona for its turn."""

from collections.abc import Sequence

from tholos.evidence.passages import Passage
from tholos.models.prompt import TOKENS_PER_WORD, Message, Profile, Prompt, estimate_tokens
from tholos.models.replies import require_words
from tholos.panels import passages as panels_passages
from tholos.panels.templates import answer_words, render, role_of
from tholos.panels.window import fit
from tholos.protocols.debate import claims, history, small
from tholos.protocols.debate.cues import Cue, cue_for, evidence_tokens
from tholos.protocols.debate.history import Line
from tholos.protocols.debate.novelty import by_wording
from tholos.runs.entries import Answer
from tholos.runs.events import Answered, Event, StepFailed
from tholos.runs.run import Run, turn_id
from tholos.runs.steps import Ask
from tholos.study.schema import Study
from tholos.text.spoken import plain_sentences, within

_SLACK_TOKENS = 40

TURN_WORDS = 200


def reply_tokens(study: Study, profile: Profile) -> int:
    return int(1.6 * answer_words(study, profile, TURN_WORDS) * TOKENS_PER_WORD) + 80


def ask_for_turn(run: Run, number: int, index: int) -> Ask | None:
    """None while the transcript is being condensed."""
    model = run.study.seat_model(index)
    cue = cue_for(run, number, run.panel[index], run.profile(model))
    id = turn_id(number, cue.seat.id)

    def on_failure(error: str) -> list[Event]:
        failed = Answer(id=id, panelist=cue.seat.id, status="failed", error=error)
        return [StepFailed(key=cue.key, error=error), Answered(round=number, answer=failed)]

    def read(text: str) -> list[Event]:
        return [Answered(round=number, answer=_answer(cue, id, text))]

    def prompt() -> Prompt:
        return small.prompt(cue) if cue.profile.guided else _prompt(cue, lines, _passages(cue))

    lines: list[Line] = []
    if cue.profile.guided:
        if weighing := small.weigh_next(cue, model, on_failure):
            return weighing
        cue = small.narrowed(cue)
        search = panels_passages.search_for(run, index, small.queries(cue))
    else:
        search = panels_passages.search_for(run, index, cue.queries)
        if (fitting := history.lines(run, cue.earlier, _room(cue, bool(search)))) is None:
            return None
        lines = fitting
    seen = [*(line.turn.answer.id for line in lines), *(claim.answer for claim in cue.offered)]
    sources = list(dict.fromkeys(seen))
    return Ask(cue.key, model, prompt, read, on_failure, sources, search, claims.without_header)


def _room(cue: Cue, searching: bool) -> int:
    """For the turns of the transcript."""
    profile, bare = cue.profile, _prompt(cue, [], [])
    taken = bare.tokens + bare.reply_tokens + sum(map(estimate_tokens, _past_notes(cue).values()))
    taken += min(profile.reasoning_tokens, profile.window // 8) + _SLACK_TOKENS
    return profile.window - taken - evidence_tokens(profile) * searching


def _passages(cue: Cue) -> list[Passage]:
    if cue.profile.guided:
        return small.passages(cue)
    return panels_passages.shown(cue.run, cue.key, evidence_tokens(cue.profile))


def _prompt(cue: Cue, lines: Sequence[Line], passages: list[Passage]) -> Prompt:
    run, study, seat = cue.run, cue.run.study, cue.seat
    words = answer_words(study, cue.profile, TURN_WORDS)
    request = render(
        study,
        cue.profile,
        "turn",
        round=cue.number,
        words=words,
        **role_of(seat),
        transcript=_transcript(cue, lines),
        claims=[f"{run.seats[claim.panelist].title}: {claim.text}" for claim in cue.offered],
        repeating=cue.repeating,
        notes=fit([history.note_line(run, note) for note in cue.notes], cue.profile.window // 6),
    )
    request = "\n\n".join(filter(None, [request, panels_passages.evidence_block(passages)]))
    system = render(study, cue.profile, "debater", words=words)
    messages = [Message("system", system), Message("user", request)]
    return Prompt(messages, reply_tokens(study, cue.profile), temperature=study.temperature)


def _transcript(cue: Cue, lines: Sequence[Line]) -> str:
    notes, shown = _past_notes(cue), []
    for turn, text in lines:
        if turn.round in notes:
            shown.append(notes.pop(turn.round))
        shown.append(f"[Round {turn.round}] {turn.seat.title}: {text}")
    return "\n".join(shown)


def _past_notes(cue: Cue) -> dict[int, str]:
    """What the user said in the latest rounds, without which the replies make no sense."""
    run, said = cue.run, {}
    for number in sorted({note.round for note in run.notes if note.round < cue.number})[-3:]:
        notes = " ".join(history.note_line(run, note) for note in run.notes_for(number))
        said[number] = f"[Round {number}] {notes}"
    return dict(zip(said, fit(list(said.values()), cue.profile.window // 16), strict=True))


def _answer(cue: Cue, id: str, text: str) -> Answer:
    study, guided = cue.run.study, cue.profile.guided
    reply = small.read(cue, text) if guided else claims.read_reply(cue.run, text, cue.offered)
    said = within(require_words(reply.text), study.words or TURN_WORDS)
    recent = [turn.text for turn in cue.earlier[-3 * len(cue.run.panel) :]]
    heard = " ".join([study.question, *cue.seat.beliefs, *recent, *(n.text for n in cue.notes)])
    said, citations = panels_passages.cite(said, _passages(cue), heard)
    return Answer(
        id=id,
        panelist=cue.seat.id,
        text=said,
        citations=citations,
        takes_up=reply.claim,
        move=reply.move,
        novelty=by_wording(plain_sentences(said), cue.earlier),
    )
