"""Read a sweep file and its flags, and remember where each field was written.

A run's study is made of layers, and a later one wins: the study, the sweep file's own study
fields, the question, the condition, and the flags.
"""

import math
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from tholos.errors import InputError
from tholos.models.names import ModelRef
from tholos.study.fields import Declared, Whole
from tholos.study.schema import Study
from tholos.study.source import Place, StudySource, read_fields, read_yaml, unknown
from tholos.study.sweep import FACTORS, MAX_RUNS, SweepLimits
from tholos.sweeps.questions import Entry, listed_questions, read_questions
from tholos.text.plain import is_url

_TERMS = ("max_cost", "max_tokens", "concurrency", "limits", "timeout")
_OWN = ("study", "vary", "repeats", "questions", *_TERMS)


class Layer(NamedTuple):
    fields: Mapping[str, Any]
    places: Mapping[str, Place | str]


class _Repeats(Declared):
    repeats: Annotated[Whole, Field(ge=1)] = 1


@dataclass(frozen=True)
class SweepSource:
    path: Path
    study: StudySource
    """The study, with the sweep file's own study fields laid over it."""
    flags: Mapping[str, Any]
    levels: dict[str, list[Layer]]
    questions: list[Entry]
    repeats: int
    terms: SweepLimits
    place: Place
    redirected: bool
    """Whether a flag has chosen other models or another server than the file's."""

    def files(self) -> list[Path]:
        """Return the sweep file, and the study file and sheets that it names."""
        questions = self.place.document.get("questions")
        sheet = [_file(self.place, questions)] if isinstance(questions, str) else []
        return [self.path, self.study.path or self.path, *sheet, *self.study.sheets()]


def read_sweep(path: Path, options: Mapping[str, Any]) -> SweepSource:
    documents = read_yaml(path)
    if len(documents) != 1 or not isinstance(fields := documents[0], dict):
        raise InputError(
            f"{path}, line 1: a sweep file holds one sweep, as fields, such as `study: study.yaml` "
            "and `repeats: 3`."
        )
    place = Place(path, fields)
    for name in fields:
        if name not in (*_OWN, *Study.model_fields):
            problem = unknown(str(name), "field", [*_OWN, *Study.model_fields])
            allowed = f"Allowed: {', '.join(_OWN)}, and a study's fields."
            raise InputError(f"{place.field([name])}: {problem.partition('Allowed:')[0]}{allowed}")
    flags = {name: value for name, value in options.items() if name not in _OWN}
    study = _study(place)
    repeats, terms = _amounts(StudySource(fields, options, path), study)
    levels = _levels(place.within("vary"), fields.get("vary"), flags)
    questions = _questions(place)
    runs = math.prod(map(len, levels.values())) * (len(questions) or 1) * repeats
    if runs > MAX_RUNS:
        raise InputError(
            f"{path} asks for {runs:,} runs, and a sweep may have {MAX_RUNS:,}. Use fewer levels, "
            "questions or repeats, or split it into several files."
        )
    redirected = bool(options.keys() & {"model", "base_url"})
    return SweepSource(path, study, flags, levels, questions, repeats, terms, place, redirected)


def _amounts(own: StudySource, study: StudySource) -> tuple[int, SweepLimits]:
    """Return the repeats and limits. The sweep inherits the study's pace, but not its budget."""
    given = {**own.fields, **own.options}
    pace = ({"concurrency", "timeout"} & study.fields.keys()) - given.keys()
    given |= {name: study.fields[name] for name in pace}
    own = replace(own, elsewhere={name: study.elsewhere[name] for name in pace})
    repeats = own.validated(_Repeats, {"repeats": given.get("repeats")}).repeats
    return repeats, own.validated(SweepLimits, {name: given.get(name) for name in _TERMS})


def _study(place: Place) -> StudySource:
    named, folder = place.document.get("study"), place.path.parent
    own = {name: value for name, value in place.document.items() if name not in _OWN}
    elsewhere = {name: place.within(name) for name in own}
    if isinstance(named, str):
        file = _file(place.within("study"), named)
        fields = read_fields(file)
        elsewhere = {name: Place(file, fields, [name]) for name in fields} | elsewhere
        return StudySource({**fields, **_anchored(own, folder)}, path=file, elsewhere=elsewhere)
    if not isinstance(named, dict | None):
        raise InputError(
            f"{place.field(['study'])}: must be a study file's path, or a study's fields."
        )
    inline = named or {}
    elsewhere = {name: place.within("study", name) for name in inline} | elsewhere
    return StudySource({**inline, **own}, path=place.path, elsewhere=elsewhere)


def _file(place: Place, name: str) -> Path:
    path = place.path.parent / os.path.expanduser(name)  # noqa: PTH111 (Path.expanduser can raise.)
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file can raise.)
        raise InputError(
            f"{place.field()}: there is no file at {str(path)[:200]}. Paths start at the "
            "sweep file's folder."
        )
    return path


def _questions(place: Place) -> list[Entry]:
    given = place.document.get("questions")
    if given is None:
        return []
    if isinstance(given, str):
        return read_questions(_file(place.within("questions"), given))
    if not (given and isinstance(given, list)):
        raise InputError(
            f"{place.field(['questions'])}: must be a file's path, or a list of questions."
        )
    return listed_questions(given[: MAX_RUNS + 1], place.within("questions"))


def _levels(place: Place, vary: Any, flags: dict[str, Any]) -> dict[str, list[Layer]]:
    """Return each factor's levels. A flag takes the place of its factor's list."""
    if not isinstance(vary, dict | None):
        raise InputError(
            f"{place.field()}: must hold a list for each factor, such as `rounds: [2, 3]`."
        )
    levels = {}
    for name, values in (vary or {}).items():
        if name not in FACTORS:
            raise InputError(f"{place.field([name])}: {unknown(str(name), 'factor', FACTORS)}")
        if not (values and isinstance(values, list)):
            raise InputError(
                f"{place.field([name])}: must be a list of one level or more, in brackets."
            )
        if name in flags:
            chosen = flags.pop(name)
            several = chosen if name == "model" and not isinstance(chosen, str) else [chosen]
            levels[name] = [Layer({name: each}, {}) for each in several]
        else:
            levels[name] = [_level(name, v, place.within(name, n)) for n, v in enumerate(values)]
    return levels


def _level(name: str, value: Any, place: Place) -> Layer:
    if value is None:
        raise InputError(f"{place.field()}: is empty. Give the level, or remove its dash.")
    if name != "model" or not isinstance(value, dict):
        return Layer(_anchored({name: value}, place.path.parent), {name: place})
    if "model" not in value or value.keys() - {"model", "base_url"}:
        raise InputError(
            f"{place.field()}: must be a model, a list of them, or {{model, base_url}}."
        )
    return Layer(_anchored(value, place.path.parent), {key: place.within(key) for key in value})


def _anchored(fields: Mapping[str, Any], folder: Path, *, seat: bool = False) -> dict[str, Any]:
    """Return the fields with paths that start at `folder`, and not at the study file's folder."""

    def path(name: Any) -> Any:
        local = isinstance(name, str) and name.strip() and not is_url(name)
        return str((folder / os.path.expanduser(name)).absolute()) if local else name  # noqa: PTH111

    def model(name: Any) -> Any:
        file = isinstance(name, str) and ModelRef(name).file
        return f"local:{path(str(file))}" if file else name

    def panelist(own: Any) -> Any:
        return _anchored(own, folder, seat=True) if isinstance(own, dict) and not seat else own

    changes: dict[str, Callable[[Any], Any]] = {"model": model, "evidence": path, "panel": panelist}
    anchored = dict(fields)
    for name in changes.keys() & fields.keys():
        value, change = fields[name], changes[name]
        anchored[name] = list(map(change, value)) if isinstance(value, list) else change(value)
    if isinstance(fields.get("items"), str):
        anchored["items"] = path(fields["items"])
    return anchored
