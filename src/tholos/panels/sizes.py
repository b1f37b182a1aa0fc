"""What the protocols' estimates share: the size of a template, and the calls that cast a panel."""

from collections.abc import Iterator
from typing import Any

from tholos.models.names import ModelRef
from tholos.models.prompt import Profile, estimate_tokens
from tholos.panels import personas
from tholos.panels.templates import VARIABLES, render
from tholos.study.schema import Study

# Typical sizes, in tokens.
CAST_ROLE = 90
_CAST_ENTRY = 55

Call = tuple[ModelRef, int, int]
"""A model, and the tokens that it reads and writes."""


def template_tokens(study: Study, profile: Profile, name: str, **variables: Any) -> int:
    return estimate_tokens(render(study, profile, name, **VARIABLES[name] | variables))


def casting_calls(study: Study, profile: Profile) -> Iterator[Call]:
    if not isinstance(study.panel, int):
        return
    batch = personas.per_call(profile.window)
    for name, total in (
        ("disputes", personas.disputes_needed(study.size)),
        ("personas", study.size),
    ):
        for start in range(0, total, batch):
            written = _CAST_ENTRY * min(batch, total - start)
            yield (
                study.facilitator_model,
                template_tokens(study, profile, name) + written // 2,
                written,
            )
