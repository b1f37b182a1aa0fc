"""Find a study's protocol by its name. Each is imported when it is first needed."""

from collections.abc import Mapping, Sequence
from importlib import import_module

from tholos.models.names import ModelRef
from tholos.models.prompt import Profile
from tholos.record.run import Run, Spending
from tholos.record.steps import Protocol, Step
from tholos.study.schema import Study


def steps_of(run: Run) -> Sequence[Step]:
    protocol: Protocol = import_module(f"tholos.protocols.{run.study.protocol}.flow").steps
    return protocol(run)


def estimate_of(study: Study, profiles: Mapping[ModelRef, Profile]) -> Spending:
    protocol = import_module(f"tholos.protocols.{study.protocol}.estimate")
    spending: Spending = protocol.estimate(study, profiles)
    return spending
