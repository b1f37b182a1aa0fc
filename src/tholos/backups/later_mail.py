"""Mail that has gone cannot be called back, so a restore must not queue it again."""

import time
from collections.abc import Collection, Mapping

from sqlalchemy import Connection

from tholos.people.outbox import reach
from tholos.runs.run import Run
from tholos.store import mails, tables
from tholos.store.mails import Mail
from tholos.store.people import Person

_MAY_HAVE_GONE = ("sending", "sent", "unknown")
_UNKNOWN = "It was waiting when the backup was made, and may have gone out since."


def carry_mail(
    live: Connection,
    unpacked: Connection,
    run: Run,
    roster: Mapping[str, Person],
    same_people: Collection[str],
) -> int:
    """Take the store's word on each mail, and hold back those that it has none on. Counts those."""
    now = {_key(mail): mail for mail in mails.of_run(live, run.id) if mail.panelist in same_people}
    held = 0
    for then in mails.of_run(unpacked, run.id):
        later = now.pop(_key(then), None)
        change = tables.mails.update().filter_by(
            run_id=run.id, mailing=then.mailing, panelist=then.panelist
        )
        if later and then.state != "sent" and later.changed >= then.changed:
            unpacked.execute(change.values(later._asdict()))
        elif then.state in mails.PENDING:
            # With `sent_to`, a new round of invitations passes them by too.
            doubt = {"state": "unknown", "error": _UNKNOWN, "sent_to": reach(roster[then.panelist])}
            unpacked.execute(change.values(**doubt, claim=None, changed=time.time()))
            held += 1
    # A round that the restore takes back will open anew, and needs its mail anew.
    gone = [m for m in now.values() if m.state in _MAY_HAVE_GONE and m.round <= len(run.rounds)]
    if gone:
        unpacked.execute(tables.mails.insert(), [mail._asdict() for mail in gone])
    return held


def _key(mail: Mail) -> tuple[str, str]:
    return mail.mailing, mail.panelist
