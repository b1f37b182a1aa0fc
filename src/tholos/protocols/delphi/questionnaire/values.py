"""The value that each kind of item asks for: its schema, and the check of what comes back.

A value that is off its scale or out of order is refused, never mended.
"""

import math
from typing import Any

from tholos.models.replies import BadReply, object_schema
from tholos.runs.entries import Estimate, Value
from tholos.study.items import Item

_MOST_LISTED_POINTS = 21
_BOUNDS = ("lower", "best", "upper")


def value_schema(item: Item, *, guided: bool) -> dict[str, Any]:
    option = {"type": "string", "enum": item.options}
    schema: dict[str, Any]
    if scale := item.scale:
        schema = {"type": "integer", "minimum": scale.low, "maximum": scale.high}
        if len(scale.points) <= _MOST_LISTED_POINTS:
            schema = {"type": "integer", "enum": list(scale.points)}
    elif item.kind == "probability":
        schema = {"type": "number", "minimum": 0, "maximum": 1}
        if guided:  # llama.cpp enforces a list of numbers, but not their bounds.
            schema = {"type": "number", "enum": [step / 20 for step in range(1, 20)]}
    elif item.kind == "quantity":
        schema = object_schema({name: {"type": "number"} for name in _BOUNDS})
    elif item.kind == "choice":
        schema = option
    else:
        count = len(item.options)
        schema = {"type": "array", "items": option, "minItems": count, "maxItems": count}
    return schema if guided else {"anyOf": [schema, {"type": "null"}]}


def read_value(item: Item, given: Any) -> Value:
    """Return the checked value, or None where the panelist is unable to score."""
    if given is None:
        return None
    if item.scale:
        if not (number := _number(given)).is_integer() or int(number) not in item.scale.points:
            raise BadReply(f"{number:g} is not on the scale {item.scale}")
        return int(number)
    if item.kind == "probability":
        if not 0 <= (number := _number(given)) <= 1:
            raise BadReply(f"{number:g} is not a probability from 0 to 1")
        return number
    if item.kind == "quantity":
        fields = given if isinstance(given, dict) else {}
        lower, best, upper = (_number(fields.get(name)) for name in _BOUNDS)
        if not lower <= best <= upper:
            raise BadReply("the best guess was not between its bounds")
        return Estimate(lower=lower, best=best, upper=upper)
    if item.kind == "choice":
        return _option(item, given)
    order = [_option(item, each) for each in given] if isinstance(given, list) else []
    if sorted(order) != sorted(item.options):
        raise BadReply("the ranking did not hold each option once")
    return order


def _number(given: Any) -> float:
    try:
        number = math.nan if isinstance(given, bool) else float(given)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not abs(number) < 1e100:  # The comparison is false for NaN too.
        raise BadReply("the value was not a number")
    return number


def _option(item: Item, given: Any) -> str:
    for option in item.options:
        if option.casefold() == str(given).strip().casefold():
            return option
    raise BadReply("the value was not one of the options")
