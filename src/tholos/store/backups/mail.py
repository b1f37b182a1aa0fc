"""Mail that has gone cannot be called back, so a restore must not queue it again."""

import time
from collections.abc import Collection

from sqlalchemy import Connection, select

from tholos.record.run import Run
from tholos.store.tables import mails

_UNKNOWN = "It was waiting when the backup was made, and may have gone out since."


def keep_from_repeating(
    live: Connection, unpacked: Connection, run: Run, same_people: Collection[str]
) -> int:
    """Take the store's word on each mail, and hold back those that it has none on. Counts those."""
    of_run = select(mails).filter_by(run_id=run.id)
    now = {(r.mailing, r.panelist): r for r in live.execute(of_run) if r.panelist in same_people}
    held = 0
    for then in unpacked.execute(of_run).all():
        later = now.pop((then.mailing, then.panelist), None)
        change = mails.update().filter_by(
            run_id=run.id, mailing=then.mailing, panelist=then.panelist
        )
        if later and then.state != "sent" and later.changed >= then.changed:
            unpacked.execute(change.values(later._asdict()))
        elif not later and then.state in ("queued", "sending"):
            unpacked.execute(change.values(state="failed", error=_UNKNOWN, changed=time.time()))
            held += 1
    # A round that the restore takes back will open anew, and needs its mail anew.
    gone = [row for row in now.values() if row.state != "queued" and row.round <= len(run.rounds)]
    if gone:
        unpacked.execute(mails.insert(), [row._asdict() for row in gone])
    return held
