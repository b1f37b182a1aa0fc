"""Prompt templates. A study may override any of them, so all render in a sandbox."""

from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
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
_ROLE = {"title": "", "background": "", "beliefs": [""]}
_READING = {"round": 1, "answers": "", "earlier_reports": ""}
VARIABLES: dict[str, dict[str, Any]] = {
    "disputes": {"count": 1, "taken": [""]},
    "personas": {"count": 1, "taken": [""], "stakes": [[""]]},
    "panelist": _ROLE,
    "first_round": _ROLE,
    "later_round": _ROLE | {"round": 2, "report": "", "feedback": "full"},
    "facilitator": {},
    "condense": {"round": 1, "answers": "", "most": 1},
    "round_report": _READING,
    "final_report": _READING,
    "distill": {"round": 1, "answers": "", "count": 1, "taken": [""]},
    "items": _ROLE | {"round": 1, "questionnaire": "", "reason_words": 1, "may_propose": False},
    "revise_items": {"round": 1, "answers": "", "statements": [""], "most": 1, "may_reword": False},
    "stance": _ROLE | {"statement": "", "feedback": ""},
    "opposite": {"claims": [""], "claim": ""},
    "question": {"one": "", "other": ""},
    "viewpoints": {"count": 1, "taken": [""]},
    "debater": {},
    "turn": _ROLE
    | {
        "round": 1,
        "transcript": "",
        "claims": [""],
        "repeating": False,
        "notes": [""],
    },
    "summary": {"transcript": ""},
    "member": _ROLE,
    "ideas": _ROLE | {"count": 1},
    "merge": {"ideas": ""},
    "clarify": _ROLE | {"ideas": "", "others": "", "words_each": 1},
    "rank": _ROLE | {"ideas": "", "count": 1},
    "judge": {"criteria": "", "record": "", "title": "", "background": ""},
}
"""Each template's own variables, with a sample of each."""

_ESSENTIAL = {"answers", "ideas", "questionnaire", "statement"}
_ENVIRONMENT = ImmutableSandboxedEnvironment(
    undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)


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
    except Exception as error:  # a user's template can raise whatever its expressions raise
        raise TholosError(f"The prompt '{name}' cannot be filled in: {error}.") from None


@cache
def default_source(name: str, *, guided: bool) -> str:
    """From the `prompts` folder of this package, or of the protocol that has the template."""
    paths = [f"small/{name}.jinja", f"{name}.jinja"]
    packages = ["tholos.panels", *PROTOCOLS.values()]
    candidates = (
        files(package) / "prompts" / path
        for path in (paths if guided else reversed(paths))
        for package in packages
    )
    return next(each for each in candidates if each.is_file()).read_text(encoding="utf-8")


def override_problems(study: Study) -> Iterator[tuple[str, str]]:
    """Each of the study's templates that cannot work, and why."""
    for name, source in study.prompts.items():
        if name not in VARIABLES:
            yield name, unknown(name, "prompt", list(VARIABLES))
            continue
        samples = SHARED | VARIABLES[name]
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
