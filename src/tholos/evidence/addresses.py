"""Which addresses a page that the user did not name may be fetched from."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from tholos.files.pages import Unreadable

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
