"""Whether a small model's persona agrees with a statement.

Asked for a number or a label, a small model agrees with everything. Asked in the third person
what the persona would do, its odds between two words follow the beliefs.
"""

import json
import math

from tholos.models.prompt import Message, Profile, Prompt
from tholos.models.replies import BadReply
from tholos.panels.templates import render, role_of
from tholos.runs.entries import Seat
from tholos.study.schema import Study

_SYSTEM = Message("system", "This is a role play. You predict what a person thinks.")
_WORDS = ("agree", "disagree")
_LEAST_WEIGHT = 0.02
"""The least probability of the two words together. Below it the model meant something else."""
# Both were set on the tuning half of benchmarks/stances.yaml.
_LEANING = 1.35
"""The odds on "agree" where a persona has no view."""
_SHARPNESS = 1.5


def question(study: Study, profile: Profile, seat: Seat, statement: str, feedback: str = "") -> str:
    return render(study, profile, "stance", statement=statement, feedback=feedback, **role_of(seat))


def probe(seat: Seat, text: str) -> Prompt:
    begun = Message("assistant", f"Given those beliefs, the {seat.title.lower()} would strongly")
    return Prompt([_SYSTEM, Message("user", text), begun], 1, temperature=0, weigh=_WORDS)


def agreement(reply: str) -> float:
    """Return how far the persona agrees, from 0 to 1."""
    agree, disagree = (json.loads(reply)[word] for word in _WORDS)
    if agree + disagree < _LEAST_WEIGHT:
        raise BadReply("the model neither agreed nor disagreed")
    agree, disagree = math.pow(agree, _SHARPNESS), math.pow(disagree * _LEANING, _SHARPNESS)
    return agree / (agree + disagree)
