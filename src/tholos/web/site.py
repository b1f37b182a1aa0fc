"""What every request can reach: the store, the scheduler, and what `serve` was given."""

from dataclasses import dataclass, field
from threading import Event, Lock
from typing import TYPE_CHECKING, Annotated, Any

from fastapi import Depends, HTTPException, Request
from sqlalchemy import Row

from tholos.app.background.scheduler import Scheduler
from tholos.errors import InputError
from tholos.links.relay import Relay
from tholos.runs.run import Run
from tholos.store import log
from tholos.store.database import Database
from tholos.store.mirror import Mirror
from tholos.web.attempts import Attempts
from tholos.web.cache import Kept

if TYPE_CHECKING:
    from tholos.ratings.feedback import ItemFeedback
    from tholos.screening.ranker import Ranker


@dataclass(frozen=True)
class Site:
    database: Database
    scheduler: Scheduler
    token: str
    host: str
    port: int
    model: str
    base_url: str | None
    """The default model's server, and the only one that may be sent THOLOS_API_KEY."""
    url: str | None = None
    """Where people reach the server, if not where the owner does."""
    secret: str = field(kw_only=True, repr=False)
    """Signs the owner's cookie."""
    attempts: Attempts = field(default_factory=Attempts)
    relay: Relay | None = field(default=None, kw_only=True)
    mail_due: Event = field(default_factory=Event)
    closing: Event = field(default_factory=Event)
    spending: Lock = field(default_factory=Lock)
    """Held from the check for a repeat until the request is logged, as the two may come at once."""
    auditing: set[str] = field(default_factory=set)
    """The runs whose audits this server is holding."""
    audit_faults: dict[str, str] = field(default_factory=dict)
    """By run: why its last audit here stopped."""

    _mirrors: Kept[Mirror] = field(default_factory=lambda: Kept(16))
    _rankers: "Kept[Ranker]" = field(default_factory=lambda: Kept(3))
    _feedback: "Kept[dict[str, ItemFeedback]]" = field(default_factory=lambda: Kept(16))

    def mirror(self, id: str) -> Mirror:
        return self._mirrors.get(id, lambda: Mirror(self.database, id))

    def ranker(self, id: str) -> "Ranker":
        from tholos.screening.ranker import Ranker  # scikit-learn is slow to import

        return self._rankers.get(id, lambda: Ranker(self.mirror(id)))

    def feedback(self, run: Run, number: int) -> "dict[str, ItemFeedback]":
        """On a closed round. Call it while holding the run's mirror."""
        from tholos.people.feedback import feedback_on

        # The owner may edit a closed round's reasons, and change the rule, after it was shown.
        edits = (run.fieldwork.plan_of(number + 1).rewritten, len(run.amendments))
        key = f"{run.id}/{self.mirror(run.id).edition}/{number}/{edits}"
        return self._feedback.get(key, lambda: feedback_on(run, number)) if number else {}

    def forget(self, id: str) -> None:
        self._mirrors.forget(id)
        self._rankers.forget(id)

    def row(self, id: str) -> Row[Any]:
        with self.database.reading() as connection:
            return log.run_row(connection, id)

    def has(self, id: str) -> bool:
        try:
            return log.find(self.database, id) == id
        except InputError:
            return False

    def load(self, id: str) -> Run:
        run = log.load(self.database, id)
        run.status = self.scheduler.status(id, run.status)
        return run


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


Here = Annotated[Site, Depends(_site)]


def _run_id(id: str, site: Here) -> str:
    try:
        return log.find(site.database, id)
    except InputError as error:
        raise HTTPException(404, str(error)) from None


RunId = Annotated[str, Depends(_run_id)]
