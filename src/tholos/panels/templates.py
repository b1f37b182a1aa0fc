"""Prompt templates. A study may override any of them, so all render in a sandbox."""

from collections.abc import Iterator
from functools import cache, lru_cache
from importlib import import_module
from importlib.resources import files
from importlib.util import find_spec
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateSyntaxError, meta
from jinja2.sandbox import ImmutableSandboxedEnvironment

from tholos.errors import TholosError
from tholos.models.prompt import Profile
from tholos.runs.entries import Seat
from tholos.study.protocols import PROTOCOLS
from tholos.study.schema import Study
from tholos.study.source import unknown
from tholos.text.language import guess_language

SHARED = {"question": "", "context": "", "language": "", "words": 100}

_ESSENTIAL = {"answers", "ideas", "questionnaire", "statement"}
_ENVIRONMENT = ImmutableSandboxedEnvironment(
    undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)


def template_variables() -> dict[str, dict[str, Any]]:
    """Return each template's own variables, with a sample of each, from every protocol."""
    variables: dict[str, dict[str, Any]] = {}
    for package in PROTOCOLS.values():
        if find_spec(f"{package}.prompts"):
            variables |= import_module(f"{package}.prompts").VARIABLES
    return variables


def answer_words(study: Study, profile: Profile, usual: int = 150) -> int:
    return study.words or (60 if profile.guided else usual)


def role_of(seat: Seat) -> dict[str, object]:
    return {"title": seat.title, "background": seat.background, "beliefs": seat.beliefs}


def render(study: Study, profile: Profile, name: str, **variables: Any) -> str:
    source = study.prompts.get(name) or default_source(name, guided=profile.guided)
    # A capable model tells the language better than a count of function words does.
    guessed = guess_language(study.question) if profile.guided else None
    shared = {
        "question": study.question,
        "context": study.context,
        "language": study.language or guessed or "the language of the question",
        "words": answer_words(study, profile),
    }
    try:
        return _compile(source).render(shared | variables).strip()
    except Exception as error:  # A user's template can raise whatever its expressions raise.
        raise TholosError(f"The prompt '{name}' cannot be filled in: {error}.") from None


@cache
def default_source(name: str, *, guided: bool = False) -> str:
    """Read a template from the `prompts` folder of this package, or of a protocol."""
    paths = [f"small/{name}.jinja", f"{name}.jinja"]
    packages = ["tholos.panels", *PROTOCOLS.values()]
    candidates = (
        files(package) / "prompts" / path
        for path in (paths if guided else reversed(paths))
        for package in packages
    )
    return next(each for each in candidates if each.is_file()).read_text(encoding="utf-8")


def override_problems(study: Study) -> Iterator[tuple[str, str]]:
    """Yield the name of each of the study's templates that cannot work, and the reason."""
    for name, source in study.prompts.items():
        if name not in (known := template_variables()):
            yield name, unknown(name, "prompt", list(known))
            continue
        samples = SHARED | known[name]
        try:
            used = meta.find_undeclared_variables(_ENVIRONMENT.parse(source))
            if strange := sorted(used - set(samples)):
                yield name, f"'{strange[0]}': {unknown(strange[0], 'variable', list(samples))}"
            elif unused := sorted(_ESSENTIAL.intersection(samples) - used):
                yield name, f"must include {{{{ {unused[0]} }}}}, or the model has nothing to read."
            else:
                _compile(source).render(samples)
        except TemplateSyntaxError as error:
            yield name, f"is not a Jinja template: {error.message} (its line {error.lineno})."
        except Exception as error:
            yield name, f"cannot be filled in: {error}."


@lru_cache(maxsize=64)
def _compile(source: str) -> Template:
    return _ENVIRONMENT.from_string(source)
