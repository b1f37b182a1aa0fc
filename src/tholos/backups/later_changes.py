"""What a restore must not undo: a person's leaving, a link's revocation, and mail that has gone.

Each is read from the store that is about to be replaced, and applied to the backup's copy.
"""

from collections.abc import Collection
from itertools import islice, takewhile

from sqlalchemy import Connection, select

from tholos.backups.later_mail import carry_mail
from tholos.backups.tables import run_ids
from tholos.people.erasure import api
from tholos.runs.fold import fold
from tholos.runs.people import Withdrew
from tholos.store import log, people
from tholos.store.database import Database
from tholos.store.mirror import Mirror
from tholos.store.people import Person
from tholos.store.tables import events
from tholos.text.plain import count


def carry_over(live: Connection, unpacked: Database) -> list[str]:
    """Returns what the owner should know of it."""
    present, notes = set(run_ids(live)), []
    with unpacked.reading() as connection:
        rosters = {id: people.of_run(connection, id) for id in run_ids(connection)}
    for id, roster in rosters.items():
        if roster:
            told = _carry_over_run(live, Mirror(unpacked, id), roster, known=id in present)
            notes += [f"Run {id}: {note}" for note in told]
    return notes


def _carry_over_run(
    live: Connection, mirror: Mirror, roster: dict[str, Person], *, known: bool
) -> list[str]:
    with mirror.writing() as (run, connection):
        same = _same_people(live, connection, run.id, roster.keys())
        links = _keep_links(live, connection, [roster[id] for id in same])
        held = carry_mail(live, connection, run, roster, same)
    left = {
        event.panelist: event  # an erasure may follow a withdrawal
        for _, event in log.read(live, mirror.id)
        if isinstance(event, Withdrew) and event.panelist in same
    }
    gone = sum(_leave_again(mirror, event) for event in left.values())
    notes = {
        f"{count(gone, 'panelist')} withdrew or were erased since, and that stands.": gone,
        f"{count(links, 'link')} changed since, and no old one works again.": links,
        f"{count(held, 'mail')} may have gone out since, and will not be sent again unless you "
        "ask.": held,
        "this store has no record of it since the backup. Repeat any later withdrawals, erasures "
        "and revocations.": not known,
    }
    return [note for note, applies in notes.items() if applies]


def _same_people(live: Connection, unpacked: Connection, id: str, ids: Collection[str]) -> set[str]:
    """After an earlier restore the two logs may have parted, and given one id to two people."""
    query = select(events.c.at).filter_by(run_id=id).order_by(events.c.seq)
    now, then = live.scalars(query).all(), unpacked.scalars(query).all()
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(now, then, strict=False))))
    if not shared:
        return set()
    if shared == min(len(now), len(then)):
        return set(ids)
    common = fold(id, then[0], (event for _, event in islice(log.read(unpacked, id), shared)))
    return set(ids) & common.seats.keys()


def _keep_links(live: Connection, unpacked: Connection, roster: list[Person]) -> int:
    """A link is replaced when it has reached the wrong hands, so its address is kept with it."""
    current = people.of_run(live, roster[0].run_id) if roster else {}
    kept = 0
    for then in roster:
        now = current.get(then.panelist, then)
        # An imported log names nobody, and its links are not the ones that people were sent.
        imported = (then.name or then.email) and not (now.name or now.email)
        if now.token != then.token and not imported:
            people.change(unpacked, then.run_id, then.panelist, token=now.token, email=now.email)
            kept += 1
    return kept


def _leave_again(mirror: Mirror, left: Withdrew) -> bool:
    """False where the backup already knew."""
    with mirror.current() as run:
        if run.fieldwork.withdrawn.get(left.panelist) == left:
            return False
        seated = left.panelist in run.seats  # the backup may be from before the panel was seated
    if left.erased or not seated:  # the promise to erase answers may be later than the backup
        api.erase_in_store(mirror, left.panelist, promised=left.erased == "answers")
    else:
        api.withdraw(mirror, left.panelist)
    return True
