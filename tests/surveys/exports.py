"""Write small exports, and analyse them."""

import re
import shlex
from inspect import cleandoc
from pathlib import Path

import pytest

import tholos


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(cleandoc(text) + "\n", encoding="utf-8")
    return name


def analyze(*texts, **options):
    """Each text is a round's file. A text of one line is a path."""
    files = [write(f"r{n}.csv", t) if "\n" in t else t for n, t in enumerate(texts, 1)]
    return tholos.analyze(files, **{"scale": "1-9", "output": "report.md"} | options)


def refusal(*texts, **options):
    with pytest.raises(tholos.InputError) as refused:
        analyze(*texts, **options)
    assert tholos.list_runs() == []
    return str(refused.value)


def table(**columns):
    """A file with ids, whose columns are given as words apart by spaces."""
    rows = zip(*(cells.split(" ") for cells in columns.values()), strict=True)
    lines = [["id", *columns], *([f"P{n}", *row] for n, row in enumerate(rows, 1))]
    return "\n".join(",".join(f'"{cell}"' for cell in line) for line in lines)


def advised(message, flag):
    """The values of a flag in a message, as a shell would read them."""
    return [shlex.split(found)[0] for found in re.findall(rf"{flag} ((?:'[^']*'|\"'\")+)", message)]


def values(result, round=1):
    """Each item's values by its text, with the status where there is none."""
    held = result.rounds[round - 1]
    return {
        item.text: [
            answer.value if answer.status == "answered" else answer.status
            for answer in held.answers
            if answer.item == item.id
        ]
        for item in held.items
    }


def comments(result):
    return [(answer.item, answer.text) for answer in result.rounds[0].answers if answer.text]


def warned(result, words):
    return any(words in warning for warning in result.warnings)
