"""The protocols, by name. One that asks a panel is the package `protocols/NAME`."""

from typing import Literal

ProtocolName = Literal["delphi", "debate", "nominal", "analyze", "screen"]

TITLES: dict[str, str] = {
    "delphi": "Delphi study",
    "debate": "Debate",
    "nominal": "Nominal group",
    "analyze": "Delphi analysis",
    "screen": "Screening",
}
