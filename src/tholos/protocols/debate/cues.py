"""What a persona is to respond to: other personas' claims, the user's words, and evidence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tholos.models.names import ModelRef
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
    place: int
    seat: Seat
    model: ModelRef
    profile: Profile
    earlier: Sequence[Turn]
    repeating: bool
    notes: Sequence[Noted]
    """The user's words to this persona, or to all."""
    offered: Sequence[Claim] = ()

    @property
    def key(self) -> Key:
        return turn_key(self.number, self.seat)

    def with_offers(self, *, fresh: bool) -> "Cue":
        """Add the claims that the turn may take up. An opening turn has none."""
        if self.number == 1:
            return self
        offered = claims.offers(self.run, self.number, self.seat, self.earlier, fresh=fresh)
        return replace(self, offered=offered)


def turn_key(number: int, seat: Seat) -> Key:
    return Key(number, "answer", seat.id, QUESTION)


def cue_for(run: Run, number: int, place: int) -> Cue:
    seat, model = run.panel[place], run.study.seat_model(place)
    earlier = history.heard(run, number, seat.id)
    others = {other.id for other in run.panel} - {seat.id}  # A note to one who left goes to all.
    notes = [note for note in run.notes_for(number) if note.to not in others]
    repeating = claims.repeats(run, seat, earlier)
    return Cue(run, number, place, seat, model, run.profile(model), earlier, repeating, notes)
