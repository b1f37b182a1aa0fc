"""Guide a small model through its answer.

Left alone it forgets its beliefs and agrees with whatever it read last; shown all its disputes
at once, it copies its last answer. So each sentence is begun for it, and each later round takes
up one dispute: it states the other side's case, and chooses between the two claims. How often
it changes sides follows the words before the choice: never after "In the end", mostly after none.
"""

from typing import NamedTuple

from tholos.evidence.passages import Passage
from tholos.models.prompt import Prompt
from tholos.panels.anonymous import report_as_shown
from tholos.panels.small import outlines
from tholos.panels.small.quotes import quotable
from tholos.panels.templates import answer_words
from tholos.panels.window import fit
from tholos.protocols.delphi.answers import OpenQuestion
from tholos.protocols.delphi.small.claims import Statement, statements, views
from tholos.runs.entries import Seat
from tholos.runs.run import Run

_WORDS_PER_CLAIM = 20


class _Focus(NamedTuple):
    own: Statement
    other: Statement
    question: str | None


class OutlinedQuestion(OpenQuestion):
    quote_tokens = 120

    def prompt(self, passages: list[Passage]) -> Prompt:
        study = self.run.study
        outline = _outline(self.run, self.seat, self.number, answer_words(study, self.profile))
        # Given the chance, a small model quotes the same sentence in every round.
        said = " ".join(answer.text or "" for _, answer in self.earlier)
        offered = quotable(passages, " ".join(self.queries()))
        if quotes := [quote for quote in offered if quote.rpartition(" [")[0] not in said]:
            outline.append(quotes)
        tokens = self.reply_tokens() + outlines.outline_tokens(outline)
        return Prompt(
            self.messages(passages, tokens), tokens, None, outline, outlines.temperature(study)
        )

    def read_reply(self, text: str) -> tuple[str, bool]:
        phrases = outlines.phrases_for(self.run.study)
        return text, any(view.opening == phrases.now for view in views(text, phrases))

    def past_reply(self, number: int, text: str, revised: bool | None) -> str:
        return text

    def report_before(self, number: int) -> str:
        """Return only the part that concerns this persona, as reading is a small model's cost."""
        run, last = self.run, self.run.rounds[number - 2]
        if not run.study.shows_reasons:
            return super().report_before(number)
        if focus := _focus(run, self.seat, number):
            lines = [f"You said: {focus.own.claim}.", f"The other side says: {focus.other.quote}"]
            lines += [f"The facilitator asks: {focus.question}"] if focus.question else []
        else:
            report, own = report_as_shown(run, last), last.given(self.seat.id)
            others = [p.text for p in report.points() if not (own and own.id in p.answers)]
            lines = [report.summary] if run.study.shows_statistics else []
            lines += [f"Others say: {other}" for other in others[:3]]
        return "\n".join(fit(lines, self.profile.window // 4))


def _outline(run: Run, seat: Seat, number: int, words: int) -> outlines.Outline:
    phrases = outlines.phrases_for(run.study)

    def reasoned(lead: str, statement: Statement) -> str:
        return f"{lead} {statement.claim}, {phrases.because}"

    held = _held(run, seat, number)
    if number == 1:
        most = max(1, words // _WORDS_PER_CLAIM)
        claims = [[reasoned(phrases.think, own)] for own in held[:most]]
        return [[_introduction(seat, phrases)], *(claims or [[phrases.think]] * most)]
    focus = _focus(run, seat, number)
    kept = [[f"{phrases.still} {own.claim}."] for own in held if not focus or own != focus.own]
    if focus is None:
        return [*(kept or [[phrases.think]]), [phrases.suggest]]
    choice = [reasoned(phrases.keep, focus.own), reasoned(phrases.now, focus.other)]
    return [[phrases.weigh], choice, [phrases.suggest], *kept]


def _held(run: Run, seat: Seat, number: int) -> list[Statement]:
    """Return the claims of the panelist's last answer, or at first their beliefs."""
    phrases, earlier = outlines.phrases_for(run.study), run.earlier_answers(seat.id, number)
    held = views(earlier[-1][1].text or "", phrases) if earlier else []
    held = held or [claim for belief in seat.beliefs for claim in statements(belief, phrases)]
    return list({claim.key: claim for claim in held}.values())


def _focus(run: Run, seat: Seat, number: int) -> _Focus | None:
    """Return the panelist's dispute that the facilitator asked about, or another each round."""
    if not run.study.shows_reasons:
        return None
    phrases, report = outlines.phrases_for(run.study), report_as_shown(run, run.rounds[number - 2])
    held = {own.key: own for own in _held(run, seat, number)}
    asked = {question.about: question.text for question in report.questions}
    found = []
    for place, dispute in enumerate(report.disagreements):
        sides = [said[0] for side in dispute.sides if (said := statements(side.text, phrases))]
        ours = [held[side.key] for side in sides if side.key in held]
        theirs = [side for side in sides if side.key not in held]
        if ours and theirs:
            found.append(_Focus(ours[0], theirs[0], asked.get(place)))
    found = [focus for focus in found if focus.question] or found
    return found[number % len(found)] if found else None


def _introduction(seat: Seat, phrases: outlines.Phrases) -> str:
    """Begin in the role's own voice, since that one sentence colours all the reasons after it."""
    if phrases != outlines.ENGLISH:
        return phrases.care
    article = "an" if seat.title[0] in "AEIOUaeiou" else "a"
    return f"As {article} {seat.title.lower()}, {phrases.care}"
