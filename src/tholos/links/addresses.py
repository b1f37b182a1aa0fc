"""The address at which people reach the web app, and with which their private links begin."""

import os
import re
from ipaddress import IPv6Address

from tholos.errors import InputError

DEFAULT_URL = "http://127.0.0.1:8421"

_ORIGIN = re.compile(r"(https?)://(\[[\da-f:.]+\]|[^\s/\\:@?#\[\]]+)(?::([0-9]{1,5}))?/*")
_USUAL_PORTS = {"http": 80, "https": 443}


def base_url() -> str:
    """Return the start of a link, with no closing slash, for a command that has no request."""
    return public_url() or DEFAULT_URL


def public_url(given: str | None = None) -> str | None:
    """Return `--url`, or else THOLOS_URL, spelled as a browser spells it in `Origin`."""
    if not (text := (given or os.environ.get("THOLOS_URL", "")).strip()):
        return None
    try:
        return _origin(text)
    except ValueError:
        raise InputError(
            f"{'--url' if given else 'THOLOS_URL'} must be like https://delphi.example.org: "
            "http or https, a host and perhaps a port. Tholos cannot be served under a path."
        ) from None


def _origin(text: str) -> str:
    if not (found := _ORIGIN.fullmatch(text.lower())):
        raise ValueError(text)
    scheme, host, port = found[1], found[2], int(found[3] or _USUAL_PORTS[found[1]])
    host = f"[{IPv6Address(host[1:-1])}]" if host[0] == "[" else host.encode("idna").decode()
    if not (0 < port < 65536 and re.fullmatch(r"[\w.-]+|\[.+\]", host)):
        raise ValueError(text)
    return f"{scheme}://{host}" + ("" if port == _USUAL_PORTS[scheme] else f":{port}")
