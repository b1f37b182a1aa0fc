"""What judging the sample and every contested record is likely to use, without retries."""

from collections.abc import Mapping

from tholos.models.names import ModelRef
from tholos.models.prompt import Profile
from tholos.runs.run import Run, Spending
from tholos.runs.screening.standings import contested
from tholos.screening import trial
from tholos.screening.judge import prompt_for

_REPLY_TOKENS = 60


def estimate(run: Run, profiles: Mapping[ModelRef, Profile]) -> Spending:
    spending, study = Spending(), run.study
    ids = list(contested(run))
    for id in [*trial.records(run), *ids] if ids else []:
        for seat in range(study.size):
            profile = profiles[study.seat_model(seat)]
            read = prompt_for(study, profile, seat, run.collection.records[id]).tokens
            spending.add(read, _REPLY_TOKENS, profile.cost(read, _REPLY_TOKENS))
    return spending
