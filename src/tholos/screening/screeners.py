"""Invite two people to screen a collection. Their names stay out of the log."""

from collections.abc import Sequence

from tholos.app.outputs import default_report_path
from tholos.errors import InputError
from tholos.links.tokens import find_person
from tholos.runs.screening.events import Paired
from tholos.runs.screening.standings import unsettled
from tholos.runs.status import move
from tholos.screening.decisions import check_is_open
from tholos.store import people
from tholos.store.database import home
from tholos.store.leftovers import workspace
from tholos.store.mentions import remove_mentions
from tholos.store.mirror import Mirror
from tholos.store.scrub import scrub
from tholos.study.identities import Identity
from tholos.text.plain import one_line

MOST_NAME_CHARACTERS = 200


def invite_screeners(mirror: Mirror, names: Sequence[str]) -> None:
    """Invite two screeners, whose names may be blank. Asking twice invites nobody else."""
    paired = Paired()
    if len(names) != len(paired.screeners):
        raise InputError("A screening takes exactly two screeners. Give two names, or two blanks.")
    identities = {
        id: Identity(_checked_name(n)) for id, n in zip(paired.screeners, names, strict=True)
    }
    with mirror.writing() as (run, connection):
        check_is_open(run)
        if run.collection.screeners:
            return
        reopened = move(run.status, "reopen") if any(unsettled(run)) else []
        mirror.log(connection, [paired, *reopened])
        people.add(connection, run.id, identities)


def rename_screener(mirror: Mirror, screener: str, name: str) -> None:
    """Change a name, and erase the old one from the store and from notes that mention it."""
    with workspace(home(), mirror.database):
        with mirror.writing() as (run, connection):
            old = find_person(run, connection, screener).name
            people.change(connection, run.id, screener, name=_checked_name(name))
            if old in ("", _checked_name(name)):
                return
            remove_mentions(connection, run.id, screener, Identity(old))
            default_report_path(run.id).unlink(missing_ok=True)
        scrub(mirror.database)


def _checked_name(given: str) -> str:
    if len(given) > MOST_NAME_CHARACTERS:
        raise InputError(f"Keep a name to {MOST_NAME_CHARACTERS} characters.")
    return one_line(given)
