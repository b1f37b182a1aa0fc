"""Send what waits in the outbox, once each, whichever process does it and however it ends.

A sender claims a row. It marks the row `sending` just before the dot that ends SMTP's DATA, if its
claim still stands and the message still applies. What a dead sender had only claimed is queued
again, and what it had marked becomes `unknown`.
"""

import time
from collections.abc import Callable
from email.message import EmailMessage
from typing import Any

from sqlalchemy import Connection

from tholos.errors import TholosError
from tholos.links.relay import Relay, mailbox
from tholos.links.smtp import Fault, Session
from tholos.links.tokens import find_person, link
from tholos.people import letters
from tholos.people.outbox import reach, reason_to_skip
from tholos.runs.run import Run
from tholos.store import mails
from tholos.store.database import Database
from tholos.store.liveness import this_process
from tholos.store.mails import Mail, State
from tholos.store.mirror import Mirror
from tholos.store.people import Person
from tholos.text.plain import clip

FIRST_WAIT_SECONDS = 5.0
MOST_ATTEMPTS = 12
_LONGEST_WAIT_SECONDS = 3600
_CUT_SHORT = "Tholos stopped before the mail server said if it took this."


def take_back(database: Database) -> None:
    """Release the mail that a sender held when it died."""
    with database.reading() as connection:
        abandoned = mails.abandoned(connection)
    for mail in abandoned:
        if mail.state == "claimed":
            _settle(database, mail, "queued", only_from="claimed", claim=None)
        else:  # The claim stays, so a sender that was only slow can still say how it went.
            _settle(database, mail, "unknown", only_from="sending", error=_CUT_SHORT)


def send_next(
    database: Database, mirror: Callable[[str], Mirror], session: Session, url: str | None
) -> bool:
    """Send one mail, or return False if none is due. `url` overrides the start of its link."""
    with database.reading() as connection:
        due = mails.due(connection, 1)
    if not due:
        return False
    with database.writing(due[0].run_id) as connection:
        mail = mails.claim(connection, due[0])
    if mail is None:  # Another sender has claimed it.
        return True
    try:
        if _send(mirror(mail.run_id), mail, session, url or mail.base_url):
            _settle(database, mail, "sent", error=None)
    except Fault as fault:
        _after_fault(database, mail, fault)
    return True


def _send(mirror: Mirror, mail: Mail, session: Session, base_url: str) -> bool:
    def may_end() -> bool:
        with mirror.writing() as (run, connection):
            if not (now := _recipient(run, connection, mail)):
                return False
            if now != person:  # The message in hand has their old address or link.
                mails.change(connection, mail, "queued", only_from="claimed")
                return False
            mine = {"sent_to": reach(now), **this_process(connection)}
            return mails.change(connection, mail, "sending", only_from="claimed", **mine)

    person = None
    try:
        with mirror.writing() as (run, connection):
            if not (person := _recipient(run, connection, mail)):
                return False
            message = _message(run, mail, person, session.relay, base_url)
        return session.send(message, may_end)
    except TholosError as error:  # The store can fail only before the dot, so a retry is safe.
        raise Fault(str(error), "passing") from None
    except Fault as fault:
        # A filter's refusal may quote the link.
        cause = str(fault)
        for secret in filter(None, (person and person.token, session.relay.password)):
            cause = cause.replace(secret, "…")
        raise Fault(clip(cause, 500), fault.kind, affects_all=fault.affects_all) from None


def _recipient(run: Run, connection: Connection, mail: Mail) -> Person | None:
    person = find_person(run, connection, mail.panelist)
    if reason := reason_to_skip(run, person, mail.round, mail.purpose):
        mails.change(connection, mail, "skipped", only_from="claimed", error=reason)
        return None
    return person


def _message(run: Run, mail: Mail, person: Person, relay: Relay, base_url: str) -> EmailMessage:
    try:
        to = mailbox(person.email)
    except ValueError:
        raise Fault("Mail cannot go to this address. Correct it.", "lasting") from None
    own = link(base_url, person.token or "")
    deadline = run.fieldwork.closing_of(mail.round).deadline
    wording = letters.filled(letters.Wording(mail.subject, mail.body), person.name, own, deadline)
    # The same id on a retry lets a mailbox drop a second copy.
    return letters.compose(wording, relay.sender, to, f"{mail.mailing}.{reach(person)}")


def _after_fault(database: Database, mail: Mail, fault: Fault) -> None:
    """Record a fault. One that affects all mail is recorded for the rest without trying them, since
    many failed sign-ins lock an account."""
    with database.reading() as connection:
        others = mails.due(connection) if fault.affects_all else []
    with database.writing() as connection:
        for each in (mail, *others):
            attempts = each.attempts if each is mail else each.attempts + 1  # A claim counts one.
            state: State = "unknown" if fault.kind == "unknown" else "failed"
            if fault.kind == "passing" and attempts < MOST_ATTEMPTS:
                state = "queued"
            wait = min(FIRST_WAIT_SECONDS * 3 ** (attempts - 1), _LONGEST_WAIT_SECONDS)
            outcome = {"error": str(fault), "attempts": attempts, "due": time.time() + wait}
            mails.change(connection, each, state, "" if each is mail else "queued", **outcome)


def _settle(database: Database, mail: Mail, state: State, **values: Any) -> None:
    with database.writing(mail.run_id) as connection:
        mails.change(connection, mail, state, **values)
