"""The owner's token, and the two ways to show it: as a bearer, or by the cookie of a sign-in."""

import hmac
import os
import re
import secrets

from starlette.requests import Request
from starlette.responses import Response

from tholos.errors import InputError
from tholos.store.database import home
from tholos.web.attempts import Door
from tholos.web.site import Site

_COOKIE_SECONDS = 30 * 24 * 3600
_UNGUESSABLE_LENGTH = 24


def owner_token() -> str:
    """THOLOS_TOKEN, or else the one that is kept."""
    given = os.environ.get("THOLOS_TOKEN", "").strip()
    if not re.fullmatch("[!-~]*", given):
        raise InputError("THOLOS_TOKEN must be ASCII, with no spaces. Choose another.")
    return given or kept_secret()


def kept_secret() -> str:
    """It is kept so that open pages outlive a restart."""
    path = home() / "token"
    try:
        path.touch(mode=0o600)
        if not (secret := path.read_text("ascii", errors="ignore").strip()):
            path.write_text(secret := secrets.token_urlsafe(24))
    except OSError as error:
        raise InputError(
            f"Cannot keep a token in {path}: {error.strerror}. Set THOLOS_HOME to another folder."
        ) from None
    return secret


def is_token(site: Site, request: Request, door: Door, given: str) -> bool:
    """Raises 429 after too many failures.

    A short token must then wait even when it is right, or the answer would still tell a guesser
    so. A long one need not, so nobody who shares the owner's address can shut the owner out.
    """
    right = _same(given.strip(), site.token)
    if not (right and len(site.token) >= _UNGUESSABLE_LENGTH):
        advice = "Then use the token in the link that `tholos serve` printed."
        site.attempts.judge(request, door, failed=not right, advice=advice)
    return right


def has_bearer(site: Site, request: Request) -> bool:
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    return scheme.lower() == "bearer" and is_token(site, request, "bearer", given)


def has_cookie(site: Site, request: Request) -> bool:
    name, value = _cookie(site)
    return _same(request.cookies.get(name, ""), value)


def give_cookie(site: Site, response: Response) -> None:
    response.set_cookie(
        *_cookie(site), _COOKIE_SECONDS, secure=_has_tls(site), httponly=True, samesite="lax"
    )


def _cookie(site: Site) -> tuple[str, str]:
    """A host's ports share their cookies, so it is named for the port and is not the token.

    Wrong cookies are not counted, so the secret keeps them from being a way to guess the token.
    """
    prefix = "__Host-" if _has_tls(site) else ""  # which no neighbouring host can overwrite
    value = hmac.new(site.secret.encode(), site.token.encode(), "sha256").hexdigest()
    return f"{prefix}tholos-{site.port}", value


def _has_tls(site: Site) -> bool:
    return (site.url or "").startswith("https:")


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())
