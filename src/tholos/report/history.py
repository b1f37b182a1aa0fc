"""What a methods section needs from the log, and a run's state does not keep."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from tholos.record import events
from tholos.store.log import Logged
from tholos.study.schema import Study


@dataclass(frozen=True)
class Amendment:
    closed_rounds: int
    before: Study
    after: Study


@dataclass
class History:
    release: str
    began: str
    ended: str
    amendments: list[Amendment] = field(default_factory=list)
    examples: dict[tuple[str, int], events.Called] = field(default_factory=dict)
    """The first call for each purpose in each round."""


def history_of(log: Iterable[Logged]) -> History:
    remaining = iter(log)
    began, created = next(remaining)
    assert isinstance(created, events.Created)
    history, study, closed = History(created.release, began[:10], began[:10]), created.study, 0
    if study.protocol in ("analyze", "screen"):  # nothing to tell, and costly to read again
        return history
    for at, event in remaining:
        match event:
            case events.Amended():
                history.amendments.append(Amendment(closed, study, event.study))
                study = event.study
            case events.RoundClosed():
                closed = event.round
            case events.Called():
                history.ended = at[:10]
                history.examples.setdefault((event.key.purpose, event.key.round), event)
    return history
