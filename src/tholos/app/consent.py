"""Keep people's answers from any hosted model that their consent page did not name."""

from tholos.errors import InputError
from tholos.models.names import ModelRef
from tholos.runs.run import Run
from tholos.study.schema import Study


def check_consent(run: Run, study: Study, *, server_may_move: bool) -> None:
    """Refuse to go on from `run` with `study` if its people did not agree to those models.

    The page names models and not addresses, so the owner may say where a model's server now is.
    """
    versions = [run.declared, *(amendment.after for amendment in run.amendments)]
    with_people = [each for each in versions if each.has_people]
    people_sat = any(seat.kind == "human" for seat in run.ever_seated)
    if not (with_people and people_sat and (run.fieldwork.background or run.rounds)):
        return
    agreed = _hosted(with_people[-1])
    names = {ref.name for ref in agreed}
    for ref in _hosted(study):
        if ref not in agreed and not (server_may_move and ref.name in names):
            told = " and ".join(map(str, agreed)) or "no hosted model"
            raise InputError(
                f"The people of run {run.id} agreed that their answers go to {told}, so they "
                f"cannot go to {ref}. Keep the model, choose a local: one, or start a new study."
            )


def _hosted(study: Study) -> list[ModelRef]:
    return [ref for ref in study.models() if ref.provider != "local"]
