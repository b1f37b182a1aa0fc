"""Decide who gets an invitation or a reminder, and put it in the outbox."""

import hashlib
from collections.abc import Mapping, Sequence

from tholos.errors import InputError
from tholos.links.tokens import people_of
from tholos.panels.response import has_finished, is_invited, open_round
from tholos.people import letters
from tholos.people.letters import Purpose, Wording
from tholos.runs.run import Run
from tholos.store import mails
from tholos.store.mails import Mail
from tholos.store.mirror import Mirror
from tholos.store.people import Person


def queue(
    mirror: Mirror, request: str, number: int, purpose: Purpose, wording: Wording, base_url: str
) -> None:
    """`request` tells a second click, which is ignored, from a second mailing."""
    mailing = _digest(request, purpose, str(number))
    with mirror.writing() as (run, connection):
        outbox = mails.of_run(connection, run.id)
        if any(mail.mailing == mailing for mail in outbox):
            return
        if (round := open_round(run)) is None or round.number != number:
            raise InputError(f"Round {number} is not open, so no mail goes out. Reload the page.")
        subject, body = letters.checked(wording, bool(run.fieldwork.closing_of(number).deadline))
        if not (to := recipients(run, people_of(run, connection), outbox, purpose)):
            raise InputError(f"Nobody is left to send this {purpose} to. Reload the page.")
        about = {"run_id": run.id, "mailing": mailing, "purpose": purpose, "base_url": base_url}
        mails.add(connection, to, **about, round=number, subject=subject, body=body)


def recipients(
    run: Run, people: Mapping[str, Person], outbox: Sequence[Mail], purpose: Purpose
) -> list[str]:
    """In the latest round. An invitation to an earlier address or link no longer counts."""
    number, served = len(run.rounds), set()
    for mail in outbox:
        if mail.round != number or mail.panelist not in people:
            continue
        current = mail.sent_to in (None, reach(people[mail.panelist]))  # none after a restore
        went = mail.state in ("sent", "unknown") and current
        pending = mail.state in mails.PENDING
        invited = mail.purpose == "invitation" and (went or pending)
        if invited if purpose == "invitation" else pending:  # a reminder never overtakes a mail
            served.add(mail.panelist)
    waiting = (person for id, person in people.items() if id not in served)
    return [each.panelist for each in waiting if not why_not(run, each, number, purpose)]


def why_not(run: Run, person: Person, number: int, purpose: str) -> str | None:
    """Asked when a message is queued, and again as it is sent."""
    if (round := open_round(run)) is None or round.number != number:
        return f"Round {number} had closed."
    if not is_invited(run, number, person.panelist):
        return "They are not asked in this round."
    if purpose == "reminder" and has_finished(run, number, person.panelist):
        return "They had finished."
    if not person.token:
        return "Their link was revoked."
    return None if person.email else "They have no address."


def retry(mirror: Mirror, mailing: str, panelist: str = "") -> None:
    """One that may have arrived goes again only where the person is named."""
    again = ("failed", "queued", *["unknown"] * bool(panelist))
    with mirror.writing() as (run, connection):
        for mail in mails.of_run(connection, run.id):
            if mail.mailing == mailing and panelist in ("", mail.panelist) and mail.state in again:
                mails.requeue(connection, mail)


def reach(person: Person) -> str:
    """Changes with the address or the link, and gives away neither."""
    return _digest(person.token or "", person.email.casefold())


def _digest(*parts: str) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
