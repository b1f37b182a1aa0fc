"""The registry of protocols: each name, and the package that holds it.

A package's `protocol` module exports one `PROTOCOL`. It is imported when a study first needs it,
so that `tholos --help` stays quick.
"""

PROTOCOLS = {
    "delphi": "tholos.protocols.delphi",
    "debate": "tholos.protocols.debate",
    "nominal": "tholos.protocols.nominal",
    "analyze": "tholos.surveys",
    "screen": "tholos.screening",
}


def registered(name: str) -> str:
    if name not in PROTOCOLS:
        raise ValueError(f"must be one of {', '.join(PROTOCOLS)}")
    return name
