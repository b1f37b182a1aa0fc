"""What a study's `feedback` kept from its panelists, in words."""

from tholos.runs.run import Run

_SHOWN = {
    "statistics": "the panel's figures, but none of the others' reasons",
    "reasons": "others' reasons, but none of the panel's figures",
    "none": "nothing of the others' answers",
}


def limited_feedback(run: Run) -> str:
    """Say what panelists were shown between rounds. Return "" if they were shown everything."""
    if not (shown := _SHOWN.get(run.study.feedback)):
        return ""
    if run.trial == "placebo":
        shown = "invented figures"
    when = f"From round {run.fork.round}" if run.fork and run.fork.round > 2 else "Between rounds"
    return f"{when}, each panelist was shown their own last answer and {shown}."
