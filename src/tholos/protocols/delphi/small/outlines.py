"""Guide a small model through its answer.

Left alone it forgets its beliefs and agrees with whatever it read last; shown all its disputes
at once, it copies its last answer. So each sentence is begun for it, and each later round takes
up one dispute: it states the other side's case, and chooses between the two claims. How often
it changes sides follows the words before the choice: never after "In the end", mostly after none.
"""

from typing import NamedTuple

from tholos.panels.anonymous import report_as_shown
from tholos.panels.small.phrases import ENGLISH, Phrases, phrases_for
from tholos.panels.window import fit
from tholos.protocols.delphi.small.claims import Statement, statements, views
from tholos.runs.entries import RoundReport, Seat
from tholos.runs.run import Run
from tholos.study.schema import Study

_WORDS_PER_CLAIM = 20


class _Focus(NamedTuple):
    own: Statement
    other: Statement
    question: str | None


def outline(run: Run, seat: Seat, number: int, words: int) -> list[list[str]]:
    phrases = phrases_for(run.study)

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


def feedback(run: Run, seat: Seat, number: int, tokens: int) -> str:
    """The part of the last report that concerns this panelist. Reading is a small model's cost."""
    report, mine = _last_report(run, seat, number)
    if focus := _focus(run, seat, number):
        lines = [f"You said: {focus.own.claim}.", f"The other side says: {focus.other.quote}"]
        lines += [f"The facilitator asks: {focus.question}"] if focus.question else []
    else:
        others = [point.text for point in report.points() if mine not in point.answers]
        lines = [report.summary] if run.study.shows_statistics else []
        lines += [f"Others say: {other}" for other in others[:3]]
    return "\n".join(fit(lines, tokens))


def changed_mind(study: Study, text: str) -> bool:
    phrases = phrases_for(study)
    return any(view.opening == phrases.now for view in views(text, phrases))


def _held(run: Run, seat: Seat, number: int) -> list[Statement]:
    """The claims of the panelist's last answer, or at first their beliefs."""
    phrases, earlier = phrases_for(run.study), run.earlier_answers(seat.id, number)
    held = views(earlier[-1][1].text or "", phrases) if earlier else []
    held = held or [claim for belief in seat.beliefs for claim in statements(belief, phrases)]
    return list({claim.key: claim for claim in held}.values())


def _last_report(run: Run, seat: Seat, number: int) -> tuple[RoundReport, str]:
    """The report, and the id of the panelist's answer in it."""
    last = run.rounds[number - 2]
    answer = last.given(seat.id)
    return report_as_shown(run, last), answer.id if answer else ""


def _focus(run: Run, seat: Seat, number: int) -> _Focus | None:
    """The panelist's dispute that the facilitator asked about, or else another each round."""
    if not run.study.shows_reasons:
        return None
    phrases, (report, _) = phrases_for(run.study), _last_report(run, seat, number)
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


def _introduction(seat: Seat, phrases: Phrases) -> str:
    """One sentence in the role's own voice colours all the reasons after it."""
    if phrases != ENGLISH:
        return phrases.care
    article = "an" if seat.title[0] in "AEIOUaeiou" else "a"
    return f"As {article} {seat.title.lower()}, {phrases.care}"
