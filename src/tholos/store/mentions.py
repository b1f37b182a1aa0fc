"""Take a person's name out of all that the store holds of one run: its log, and the rows beside."""

import json

from sqlalchemy import Connection, select

from tholos.runs.mentions import Change, unnaming, without_mentions
from tholos.store import log, people
from tholos.store.tables import drafts, mails
from tholos.study.identities import Identity


def remove_mentions(connection: Connection, run: str, panelist: str, person: Identity) -> None:
    row, old = log.run_row(connection, run), [event for _, event in log.read(connection, run)]
    # A fork lists nobody, so its people are those of its origin.
    listed = people.of_run(connection, row.origin or run)
    others = [Identity(each.name, each.email) for id, each in listed.items() if id != panelist]
    unnamed = unnaming(old, panelist, person, others)
    log.rewrite(connection, run, old, without_mentions(old, unnamed))
    log.update_run(connection, run, question=unnamed(row.question))
    _change_drafts(connection, run, unnamed)
    _change_mails(connection, run, unnamed)
    for id, each in people.of_run(connection, run).items():
        if (about := unnamed(each.about)) != each.about:
            people.change(connection, run, id, about=about)


def _change_drafts(connection: Connection, run: str, change: Change) -> None:
    for row in connection.execute(select(drafts).filter_by(run_id=run)).all():
        typed = json.dumps({name: change(text) for name, text in json.loads(row.typed).items()})
        if (typed, change(row.item)) != (row.typed, row.item):
            place = {"run_id": run, "panelist": row.panelist, "round": row.round, "item": row.item}
            update = drafts.update().filter_by(**place)
            connection.execute(update.values(typed=typed, item=change(row.item)))


def _change_mails(connection: Connection, run: str, change: Change) -> None:
    for column in (mails.c.subject, mails.c.body, mails.c.error):
        for text in connection.scalars(select(column).filter_by(run_id=run).distinct()).all():
            if text and change(text) != text:
                update = mails.update().filter_by(run_id=run).where(column == text)
                connection.execute(update.values({column: change(text)}))
