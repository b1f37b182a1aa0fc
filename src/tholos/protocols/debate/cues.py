"""What a persona is to respond to: other personas' claims, the user's words, and evidence."""

from collections.abc import Sequence
from dataclasses import dataclass

from tholos.models.prompt import Profile
from tholos.protocols.debate import claims, history
from tholos.protocols.debate.history import Turn
from tholos.runs.entries import Claim, Key, Seat
from tholos.runs.events import Noted
from tholos.runs.run import Run
from tholos.study.items import QUESTION


@dataclass(frozen=True)
class Cue:
    run: Run
    number: int
    seat: Seat
    profile: Profile
    earlier: Sequence[Turn]
    offered: Sequence[Claim]
    repeating: bool
    notes: Sequence[Noted]
    """The user's words to this persona, or to all."""

    @property
    def key(self) -> Key:
        return turn_key(self.number, self.seat)

    @property
    def queries(self) -> list[str]:
        at_issue = [note.text for note in self.notes] or [claim.text for claim in self.offered[:1]]
        return [*at_issue, " ".join([self.run.study.question, *self.seat.beliefs])]


def turn_key(number: int, seat: Seat) -> Key:
    return Key(number, "answer", seat.id, QUESTION)


def evidence_tokens(profile: Profile) -> int:
    return min(profile.window // 6, 1200)


def cue_for(run: Run, number: int, seat: Seat, profile: Profile) -> Cue:
    earlier = history.heard(run, number, seat.id)
    others = {other.id for other in run.panel} - {seat.id}  # words for one who left go to all
    notes = [note for note in run.notes_for(number) if note.to not in others]
    repeating = claims.repeats(run, seat, earlier)
    only_the_user = any(note.own_round or profile.guided for note in notes)
    offered = []
    if number > 1 and not only_the_user:
        offered = claims.offers(run, number, seat, earlier, fresh=repeating or profile.guided)
    return Cue(run, number, seat, profile, earlier, offered, repeating, notes)
