"""Who the personas are and what was said, as blocks."""

from collections.abc import Sequence

from tholos.app.conclusions import round_report
from tholos.documents.blocks import Block, Bullet, Bullets, Heading, Paragraph, deeper
from tholos.panels.citations import said_blocks
from tholos.panels.turnout import shown_in
from tholos.protocols.registry import protocol_of
from tholos.ratings.answers import AnswerResult, TurnResult, answers_of
from tholos.ratings.figures import given, label
from tholos.ratings.rounds import Table
from tholos.ratings.sheets import STATUSES, UNABLE, Column, Sheet
from tholos.runs.entries import Seat
from tholos.runs.events import Noted
from tholos.runs.run import Round, Run
from tholos.text.plain import clip

_SNIPPET_CHARACTERS = 140


def personas(seats: Sequence[Seat]) -> Bullets:
    return Bullets(
        [
            Bullet(f"({s.id}). {s.background}", _name(s), [Bullet(belief) for belief in s.beliefs])
            for s in seats
            if s.kind == "model"
        ]
    )


def transcript(
    run: Run,
    round: Round,
    tables: dict[int, Table],
    only: Seat | None = None,
    *,
    short: bool = False,
    reported: bool = True,
) -> list[Block]:
    """A round's report, with an open round's answers. Or `only` one panelist's answers."""
    blocks: list[Block] = [Heading(protocol_of(run).round_title(round.number))]
    report = round_report(run, round, tables)[: 1 if short else None]
    blocks += [
        Paragraph(note.text, label=note_label(run, note)) for note in run.notes_for(round.number)
    ]
    if round.items and only:
        return [*blocks, _own_answers(tables[round.number].sheet, only, short)]
    if round.items:
        return blocks + (deeper(report) or [Paragraph("This round is still open.")])
    blocks += _open_answers(run, round, [only] if only else shown_in(run, round), short)
    if report and reported and not only:
        title = protocol_of(run).report().round_report_title
        blocks += [Heading(title, 1), *deeper(report, 2)]
    return blocks


def note_label(run: Run, note: Noted) -> str:
    if not protocol_of(run).takes_turns:
        return "A note from the facilitator:"
    return f"You, to {run.seats[note.to].title if note.to else 'everyone'}:"


def reply_line(run: Run, answer: AnswerResult) -> str:
    """Which claim a debate's turn takes up, and how."""
    if not isinstance(answer, TurnResult) or (claim := answer.takes_up) is None:
        return ""
    verb = {"rebut": "Rebuts", "concede": "Concedes to", "ask": "Asks"}.get(answer.move or "")
    then = (seat for each in run.rounds for seat, said in each.turns() if said.id == claim.answer)
    return f"{verb or 'Answers'} {next(then, run.seats[claim.panelist]).title}: “{claim.text}”"


def own_answer(column: Column, row: int) -> str:
    """A panelist's value and reason, or why there is none."""
    status = int(column.status[row])
    if status > UNABLE:
        return f"No answer ({STATUSES[status]})"
    value = "Unable to score" if status == UNABLE else given(column.value(row), column.item)
    return ": ".join(filter(None, [value, column.texts.get(row)]))


def _own_answers(sheet: Sheet, seat: Seat, short: bool) -> Block:
    if seat not in sheet.seats:
        return Paragraph("This panelist is not in this round.")
    row, entries = sheet.seats.index(seat), []
    for column in sheet.columns.values():
        said = own_answer(column, row)
        entries.append(
            Bullet(clip(said, _SNIPPET_CHARACTERS) if short else said, label(column.item))
        )
    return Bullets(entries)


def _open_answers(run: Run, round: Round, seats: Sequence[Seat], short: bool) -> list[Block]:
    answers = {answer.panelist: answer for answer in answers_of(run, round)}
    blocks: list[Block] = []
    for seat in (seat for seat in seats if seat.id in answers):
        answer = answers[seat.id]
        view = {True: ", revised", False: ", kept", None: ""}[answer.revised]
        why = f"{answer.status}: {answer.error}" if answer.error else answer.status
        said, cited = answer.text or f"No answer ({why})", f"({answer.id}{view})"
        if short:
            snippet = clip(said, _SNIPPET_CHARACTERS)
            blocks.append(Paragraph(f"{cited}: {snippet}", label=_name(seat)))
        else:
            blocks.append(Paragraph(f"{cited} {reply_line(run, answer)}", label=_name(seat)))
            typed: list[Block] = [Paragraph(said, "quote")]
            blocks += typed if seat.kind == "human" else said_blocks(said, answer.citations)
    return blocks


def _name(seat: Seat) -> str:
    return f"{seat.emoji} {seat.title}".strip()
