"""Read a study from a file and options, and blame each problem on its line or its option."""

import difflib
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from tholos.errors import InputError
from tholos.files.disk import read_text
from tholos.study import schema
from tholos.study.items import Item, Scale
from tholos.study.rules import Consensus
from tholos.study.screening import Screening
from tholos.text.plain import clip

MAX_MEGABYTES = 1
_MOST_PROBLEMS = 10
Location = Sequence[str | int]

_SECTIONS: dict[str | int, type[BaseModel]] = {
    "panel": schema.Panelist,
    "facilitator": schema.ModelChoice,
    "consensus": Consensus,
    "items": Item,
    "background": Item,
    "scale": Scale,
    "screening": Screening,
}
_PANEL_RULE = (
    f"must be a number from 2 to {schema.MAX_PANEL}, or a list of that many panelists "
    f"(in a debate, at most {schema.MAX_DEBATERS})"
)
_RULES = {
    "missing": "is required",
    "string_type": "must be text (put it in quotes if it holds a colon)",
    "string_unicode": "must be valid text",
    "string_too_long": "must have at most {max_length:,} characters",
    "too_long": "must have at most {max_length:,} entries",
    "list_type": "must be a list, with a dash before each entry",
    "model_type": "must hold fields, written as `name: value`",
    "dict_type": "must hold fields, written as `name: value`",
    "literal_error": "must be {expected}",
    "value_error": "{error}",
}


@dataclass(frozen=True)
class StudySource:
    """A study's fields, with the options that override them."""

    fields: Mapping[str, Any]
    options: Mapping[str, Any] = field(default_factory=dict)
    path: Path | None = None
    sheet: Path | None = None
    sheet_items: Mapping[int, Mapping[str, Any]] = field(default_factory=dict)
    """By row."""

    def with_item_sheet(self) -> "StudySource":
        """With the items read in, where `items` names a sheet."""
        named = {**self.fields, **self.options}.get("items")
        if not isinstance(named, str | os.PathLike):
            return self
        from tholos.study.sheet import read_items

        folder = self.path.parent if self.path and "items" not in self.options else Path()
        sheet = folder / Path(named).expanduser()
        return replace(self, sheet=sheet, sheet_items=read_items(sheet))

    def study(self) -> schema.Study:
        items = {"items": list(self.sheet_items.values())} if self.sheet else {}
        try:
            return schema.Study.model_validate({**self.fields, **self.options, **items})
        except ValidationError as error:
            problems = [self._explain(details) for details in error.errors()[:_MOST_PROBLEMS]]
            raise InputError("\n".join(problems)) from None

    def blame(self, location: Location, problem: str) -> str:
        """`problem`, after the name of the field and where it was written."""
        if self.sheet and len(location) > 1 and location[0] == "items":
            column = f", column {location[2]}" if len(location) > 2 else ""
            return (
                f"{self.sheet}, row {list(self.sheet_items)[int(location[1])]}{column}: {problem}"
            )
        name = "".join(f"[{p + 1}]" if isinstance(p, int) else f".{p}" for p in location)
        name = clip(name.removeprefix("."), 80)
        if self.path is None or (location and location[0] in self.options):
            return f"{name}: {problem}"
        return f"{self.path}, line {_line(self.fields, location)}: {name}: {problem}"

    def _explain(self, details: ErrorDetails) -> str:
        location = [part for part in details["loc"] if part not in ("<cast>", "<given>")]
        if details["type"] in ("extra_forbidden", "invalid_key"):
            location[-1] = str(location[-1])
            sections = [_SECTIONS[part] for part in location[:-1] if part in _SECTIONS]
            section = sections[-1] if sections else schema.Study
            return self.blame(
                location, unknown(str(location[-1]), "field", [*section.model_fields])
            )
        if location == ["panel"]:
            rule = _PANEL_RULE
        elif details["type"] in _RULES:
            rule = _RULES[details["type"]].format(**details.get("ctx", {}))
        else:
            rule = details["msg"].replace("Input should", "must").partition(", unable")[0]
        value = details["input"]
        # Containers are not shown: a few YAML aliases can expand to gigabytes. Nor are URLs,
        # which may hold a key.
        if isinstance(value, str | int | float) and value != "" and "base_url" not in location:
            rule += f" (got {clip(str(value), 40)!r})"
        return self.blame(location, f"{rule}.")


def unknown(name: str, kind: str, allowed: Sequence[str]) -> str:
    close = difflib.get_close_matches(name.lower(), allowed, n=1)
    guess = f" Did you mean '{close[0]}'?" if close else ""
    return f"there is no such {kind}.{guess} Allowed: {', '.join(allowed)}."


def read_fields(path: Path) -> Mapping[str, Any]:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    text = _as_typed(read_text(path, max_megabytes=MAX_MEGABYTES))
    try:
        documents = [document for document in YAML().load_all(text) if document is not None]
    except YAMLError as error:
        raise InputError(_syntax_problem(path, text, error)) from None
    except (RecursionError, ValueError, TypeError) as error:
        raise InputError(f"{path} cannot be read as YAML: {clip(str(error), 100)}.") from None
    if len(documents) != 1 or not isinstance(documents[0], dict):
        raise InputError(
            f"{path}, line 1: a study file holds one study, as fields. "
            "The least it needs is `question: Your question?`."
        )
    question = documents[0].get("question")
    if isinstance(question, str) and re.search(rf": {re.escape(question)}(?<![?.]) #\S", text):
        raise InputError(
            f"{path}, line {_line(documents[0], ['question'])}: YAML reads all after ' #' as a "
            "comment. Put the question in quotes."
        )
    return documents[0]


def _as_typed(text: str) -> str:
    """Undo what pasting from a chat or a web page adds: a code fence and no-break spaces."""
    text = re.sub(r"\A\s*?```\w*$|^```\s*\Z", "", text, flags=re.MULTILINE)
    return re.sub(r"(?m)^[ \xa0-]*(?:\w+:\xa0)?", lambda found: found[0].replace("\xa0", " "), text)


def _syntax_problem(path: Path, text: str, error: Exception) -> str:
    problem = str(getattr(error, "problem", None) or error).partition(" with value")[0]
    mark = getattr(error, "problem_mark", None)
    opened = getattr(error, "context_mark", None)
    if opened and ("end of stream" in problem or "expected ':'" in problem or "flow" in str(error)):
        mark = opened  # where the unclosed quote or bracket began
    index = mark.line if mark else text.count("\n", 0, getattr(error, "position", 0))
    line = [*text.split("\n"), ""][index]
    if "duplicate" in problem:
        fix = "Give each field once."
    elif "\t" in line:
        fix = "Indent with spaces, not tabs."
    else:
        fix = "Check the indentation, and put quotes around text that holds a colon."
    return f"{path}, line {index + 1}: {clip(problem, 200)}, in {clip(line, 60)!r}. {fix}"


def _line(node: Any, location: Location) -> int:
    """The line of the deepest part of `location` that is in the file."""
    line = 0
    for part in location:
        positions = getattr(getattr(node, "lc", None), "data", None) or {}
        if part not in positions:
            break
        line, node = positions[part][0], node[part]
    return line + 1
