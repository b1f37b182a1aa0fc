"""What a study would use, without calling or storing anything."""

from typing import Unpack

from tholos.app.declare import StudyOptions, declare
from tholos.files.disk import PathLike
from tholos.models.catalog import look_up
from tholos.protocols.registry import protocol_named
from tholos.runs.usage import Usage, usage_of
from tholos.study.schema import Study


def estimate(question: PathLike, **options: Unpack[StudyOptions]) -> Usage:
    """Estimate the calls, tokens and cost of a study that runs all its rounds. Needs no key."""
    return estimate_study(declare(question, options))


def estimate_study(study: Study) -> Usage:
    profiles = {ref: look_up(ref, study.context_window) for ref in study.models()}
    return usage_of(protocol_named(study.protocol).estimate(study, profiles))
