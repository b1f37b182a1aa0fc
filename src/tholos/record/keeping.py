"""Which of a run's events a fork keeps. It goes by their rounds, and knows no protocol."""

from collections.abc import Iterator, Sequence

from tholos.record import events, people
from tholos.record.events import Event
from tholos.record.forks import Audited
from tholos.record.run import fold

_OF_A_STEP = events.Called | events.Drafted | events.Retrieved | events.StepFailed
_OF_A_ROUND = events.RoundBegun | events.RoundOpened | events.Answered
# How the parent stood and ended is its own affair, and so is what people said of themselves.
_NEVER = events.StatusChanged | events.Stopped | events.Concluded | Audited | people.Consented


def kept_places(log: Sequence[Event], number: int) -> Iterator[int]:
    """The places in `log` of all that belongs before round `number`, but for the creation."""
    run, begun = fold("", "", log[:1]), False
    answers: set[str] = set()
    for place, event in enumerate(log[1:], 1):
        begun = begun or _round_of(event) >= number
        if begun:
            if _came_late(event, number, answers):
                yield place
            continue
        concluding = run.stop_reason and isinstance(event, _OF_A_STEP)
        if not (concluding or isinstance(event, _NEVER)):
            yield place
        if isinstance(event, events.Answered):
            answers.add(event.answer.id)
        run.apply(event)


def _round_of(event: Event) -> int:
    if isinstance(event, _OF_A_STEP):
        return event.key.round
    return event.round if isinstance(event, _OF_A_ROUND) else 0


def _came_late(event: Event, number: int, answers: set[str]) -> bool:
    if isinstance(event, events.Measured | events.Compared):
        return event.round < number
    if isinstance(event, events.Marked):
        return event.answer in answers
    return isinstance(event, people.Withdrew)
