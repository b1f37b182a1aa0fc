"""Get an address within limits of size and time, and never a private one that nobody named.

Only the host that the user named may be private. Any other, at the start or after a redirect, is
resolved and checked, and the connection goes to the very address that was checked.
"""

import asyncio
import socket
from collections.abc import Mapping
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import NamedTuple

import httpx2

from tholos.files.pages import Unreadable
from tholos.text.plain import LOOPBACK

MOST_MEGABYTES = 20
MOST_SECONDS = 20
MOST_REDIRECTS = 5
_CONNECT_SECONDS = 7
_HEADERS = {"User-Agent": "Tholos", "Accept-Encoding": "gzip"}


class Fetched(NamedTuple):
    status: int
    headers: httpx2.Headers
    body: bytes


def fetch(
    url: str, *, named: bool, headers: Mapping[str, str] | None = None, follow: bool = True
) -> Fetched:
    """Get `url`, or raise `Unreadable`. `named` says that the user gave it. This blocks."""
    try:
        # Only a timeout around the whole exchange stops a server that drips its reply.
        exchange = _follow(httpx2.URL(url), named, _HEADERS | dict(headers or {}), follow)
        return asyncio.run(asyncio.wait_for(exchange, MOST_SECONDS))
    except (TimeoutError, httpx2.TimeoutException):
        raise Unreadable(f"it did not arrive within {MOST_SECONDS} s") from None
    except Unreadable:
        raise
    except (httpx2.InvalidURL, ValueError):
        raise Unreadable("it is not a valid address") from None
    except Exception as error:  # A TLS, proxy or socket error may quote a secret header.
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise Unreadable("its certificate is not trusted") from None
        raise Unreadable(f"the connection failed ({type(error).__name__})") from None


async def _follow(url: httpx2.URL, named: bool, headers: dict[str, str], follow: bool) -> Fetched:
    trusted = url.host if named else None
    for _ in range(MOST_REDIRECTS + 1):
        if url.scheme not in ("http", "https") or not url.host:
            raise Unreadable("it leads to something other than a web page")
        hosts = [url.host] if url.host == trusted else public_addresses(url.raw_host.decode())
        fetched = await _get_from_any(url, hosts, headers)
        if not (follow and 300 <= fetched.status < 400 and "location" in fetched.headers):
            return fetched
        url = url.join(fetched.headers["location"])
    raise Unreadable("it redirects too often")


async def _get_from_any(url: httpx2.URL, hosts: list[str], headers: dict[str, str]) -> Fetched:
    for host in hosts[:-1]:
        try:
            return await _get(url, host, headers)
        except (httpx2.ConnectError, httpx2.ConnectTimeout):
            continue
    return await _get(url, hosts[-1], headers)


async def _get(url: httpx2.URL, host: str, headers: dict[str, str]) -> Fetched:
    timeout = httpx2.Timeout(None, connect=_CONNECT_SECONDS)
    certificates, may_use_proxy = httpx2.create_ssl_context(), host not in LOOPBACK
    async with (
        httpx2.AsyncClient(timeout=timeout, verify=certificates, trust_env=may_use_proxy) as client,
        client.stream(
            "GET",
            url.copy_with(host=host),
            headers=headers | {"Host": url.netloc.decode()},
            extensions={"sni_hostname": url.raw_host.decode()},
        ) as response,
    ):
        body = bytearray()
        if response.is_success:
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > MOST_MEGABYTES * 1e6:
                    raise Unreadable(f"over the limit of {MOST_MEGABYTES} MB")
        return Fetched(response.status_code, response.headers, bytes(body))


_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
_SPECIAL = ip_network("192.0.0.0/24")  # Older Pythons take most of this range for public.


def public_addresses(host: str) -> list[str]:
    """Return the host's addresses. Raises `Unreadable` if even one of them is private."""
    try:
        found = resolve(host)
    except (OSError, UnicodeError):
        raise Unreadable("its host was not found") from None
    if not all(map(is_public, found)):
        raise Unreadable("it leads to a private address")
    return found


def resolve(host: str) -> list[str]:
    entries = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in entries))


def is_public(written: str) -> bool:
    address = ip_address(written)
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        if inner := address.ipv4_mapped or address.sixtofour or translated:
            return is_public(str(inner))
        return address.is_global and address in _GLOBAL_UNICAST
    return address.is_global and not address.is_multicast and address not in _SPECIAL
