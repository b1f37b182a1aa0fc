"""Prompts in which each sentence of a small model's reply is begun for it."""

from tholos.models.prompt import estimate_tokens
from tholos.study.schema import Study

Outline = list[list[str]]
"""For each sentence of a reply, the openings that the model may choose from."""


def temperature(study: Study, default: float = 0.6) -> float:
    return default if study.temperature is None else study.temperature


def outline_tokens(outline: Outline) -> int:
    return sum(max(map(estimate_tokens, openings)) for openings in outline)
