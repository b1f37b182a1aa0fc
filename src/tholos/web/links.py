"""Whose private link a request came by. Every route under `/p/` goes through this."""

from typing import Annotated

from fastapi import Depends, HTTPException, Request

from tholos.links.tokens import holders_by_token
from tholos.store.people import Person
from tholos.web.site import Here, Site

_ADVICE = (
    "This link does not work. It may have been cut short or replaced. Ask the person who invited "
    "you for a new one."
)


def _holder(request: Request, site: Here, token: str) -> Person:
    if person := holders_by_token(site.database, [token]).get(token):
        return person
    raise refusal(request, site)


def refusal(request: Request, site: Site) -> HTTPException:
    # Only wrong links wait, since a link cannot be guessed and many people may share one address.
    site.attempts.check(request, "link", failed=True, advice=_ADVICE)
    return HTTPException(404, _ADVICE)


Holder = Annotated[Person, Depends(_holder)]


def _base_url(request: Request, site: Here) -> str:
    return site.url or str(request.base_url).rstrip("/")


BaseUrl = Annotated[str, Depends(_base_url)]
"""What a private link begins with."""
