"""Read the item editor of `people/items.html`. Its fields begin with the prefix it was given."""

import hashlib
import re
from collections.abc import Sequence
from typing import Any

from tholos.errors import InputError
from tholos.study.items import Item
from tholos.study.source import StudySource
from tholos.text.plain import clip
from tholos.web.forms import Form

_COLUMNS = ("text", "kind", "section", "help", "scale", "labels", "unit", "options")
_LABEL = re.compile(r"([-+−]?\d{1,9})\s*(?:[=:.)–—-]\s*|\s)(.+)")


def items_seen(items: Sequence[Item]) -> str:
    """Return a digest that the editor sends back, so that no edit lands on the wrong item."""
    return hashlib.sha256("".join(i.model_dump_json() for i in items).encode()).hexdigest()[:16]


def edited_items(form: Form, prefix: str, before: list[Item]) -> list[dict[str, Any]]:
    """Return the fields of each item that stays, then of the new items, whose `id` is blank.

    Each is a valid `Item`. A rating whose scale was left blank has none, and takes the study's.
    """
    columns = [form.every(f"{prefix}-{name}") for name in _COLUMNS]
    stale = form.text(f"{prefix}-seen") != items_seen(before)
    if stale or any(len(column) != len(before) for column in columns):
        raise InputError("The items were changed elsewhere. Reload the page, and edit them again.")
    removed, items = set(form.every(f"{prefix}-remove")), []
    for number, (item, *cells) in enumerate(zip(before, *columns, strict=True), 1):
        if str(number) not in removed:
            typed = dict(zip(_COLUMNS, cells, strict=True))
            items.append(_item(typed, item.id, f"Number {number} ({clip(item.text, 40)})"))
    shared = {name: form.text(f"{prefix}-new-{name}") for name in _COLUMNS}
    for text in form.lines(f"{prefix}-new-text"):
        items.append(_item(shared | {"text": text}, "", f"The new one ({clip(text, 40)})"))
    return items


def typed_scale(span: str, labels: str) -> dict[Any, Any] | None:
    """Return a study's `scale` from a range, from lines such as `1 = Never`, or from both."""
    named = {}
    for line in filter(None, map(str.strip, labels.splitlines())):
        if not (found := _LABEL.fullmatch(line)):
            raise InputError(f"the label '{clip(line, 40)}' needs its number, as in 1 = Never.")
        if (point := int(found[1].replace("−", "-"))) in named:
            raise InputError(f"there are two labels for {point}. Keep one.")
        named[point] = found[2]
    return {"range": span, "labels": named} if span else named or None


def _item(typed: dict[str, str], id: str, name: str) -> dict[str, Any]:
    """Return one checked item. Other kinds' fields are hidden, and may hold stale text."""
    fields: dict[str, Any] = {each: typed[each] or None for each in ("kind", "section", "help")}
    try:
        if not typed["text"]:
            raise InputError("it has no text. Write one, or tick Remove.")
        if typed["kind"] == "rating":
            fields["scale"] = typed_scale(typed["scale"], typed["labels"])
        elif typed["kind"] in ("choice", "ranking"):
            fields["options"] = [each for each in typed["options"].splitlines() if each.strip()]
        elif typed["kind"] == "quantity":
            fields["unit"] = typed["unit"] or None
        alone = {"question": "?", "items": [fields | {"id": id, "text": typed["text"]}]}
        return StudySource(alone).study().items[0].model_dump()
    except InputError as error:
        problem = re.sub(r"(?m)^items\[1\](?:\.|: )", "", str(error))
        raise InputError(f"{name}: {problem}") from None
