"""The item editor's fields, as a browser would send them back."""

import pytest
from lxml import html
from starlette.datastructures import FormData

from tholos.errors import InputError
from tholos.study.items import Item
from tholos.web import layout
from tholos.web.forms import Form
from tholos.web.people.item_forms import edited_items

ITEMS = [
    Item.model_validate(fields)
    for fields in (
        {"id": "a", "text": "Two\nlines & </textarea>", "section": "Hours", "help": "Think."},
        {"id": "b", "text": "Fair?", "scale": {"range": "-2 to 2", "labels": {-2: "No", 2: "= 2"}}},
        {"id": "c", "text": "Visits?", "kind": "quantity", "unit": "visits"},
        {"id": "d", "text": "Day?", "kind": "choice", "options": ["Sat, early", "Sun"]},
        {"id": "e", "text": "Why?", "kind": "open"},
    )
]


def edited(changes=None, added=(), before=ITEMS):
    """`changes` are by a field's name and its item's number, which is 0 for the new ones."""
    macro = layout._environment().get_template("people/items.html").module.editor
    fields, seen = [], []
    for name, value in html.fromstring(f"<form>{macro(ITEMS, 'x')}</form>").form_values():
        seen.append(name)
        key = (name.rpartition("-")[2], 0 if "-new-" in name else seen.count(name))
        fields.append((name, (changes or {}).get(key, value)))
    return edited_items(Form(FormData([*fields, *added])), "x", before)


def test_an_untouched_editor_changes_nothing():
    assert edited() == [item.model_dump() for item in ITEMS]


def test_edit_remove_and_add():
    changes = {("labels", 1): "1 = Never\r\n3: Often", ("kind", 2): "open", ("kind", 4): "ranking"}
    changes |= {("text", 0): "Tea?\n\nCake?", ("kind", 0): "choice", ("options", 0): "Yes\nNo"}
    items = edited(changes, [("x-remove", "3"), ("x-remove", "5")])
    assert [(item["id"], item["kind"], item["options"]) for item in items] == [
        ("a", "rating", []),
        ("b", "open", []),
        ("d", "ranking", ["Sat, early", "Sun"]),
        ("", "choice", ["Yes", "No"]),
        ("", "choice", ["Yes", "No"]),
    ]
    assert items[0]["scale"] == {"low": 1, "high": 3, "labels": {1: "Never", 3: "Often"}}
    assert items[1]["scale"] is None


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({("text", 3): " "}, r"Number 3 \(Visits\?\): it has no text"),
        ({("kind", 5): "choice"}, r"Number 5 \(Why\?\): is a choice, so it needs two"),
        ({("scale", 2): "1-5"}, r"Number 2 .*scale: has a label for -2"),
        ({("scale", 1): "9-1"}, r"Number 1 .*scale: must be a rising range"),
        ({("labels", 1): "Never"}, "'Never' needs its number"),
        ({("labels", 1): "1 No\n1 Yes"}, "two labels for 1"),
        ({("text", 0): "Tea?", ("kind", 0): "ranking"}, r"The new one \(Tea\?\): is a ranking"),
    ],
)
def test_a_mistake_is_blamed_on_its_item(changes, problem):
    with pytest.raises(InputError, match=problem):
        edited(changes)


def test_an_editor_drawn_for_other_items_is_refused():
    with pytest.raises(InputError, match="changed elsewhere"):
        edited(before=ITEMS[::-1])
