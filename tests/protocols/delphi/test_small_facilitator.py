"""What the facilitator of a small model draws from the answers, with no call of its own."""

from tholos.protocols.delphi.small.facilitator import statements_to_rate
from tholos.runs import events
from tholos.runs.entries import Answer, Dispute, Seat
from tholos.runs.fold import fold
from tholos.study.schema import Study


def test_statements_come_from_each_answer_in_turn_and_mirror_images_last():
    said = {
        "p1": "I think fees should rise. I think plots should shrink. I think sheds should go.",
        "p2": "I think bees should stay. I think fees should fall.",
    }
    fees = Dispute(
        topic="Fees", opinions=("I think fees should rise.", "I think fees should fall.")
    )
    log = [
        events.Created(release="0", study=Study(question="How should we run it?"), seed=1),
        events.Seated(panel=[Seat(id=id, title="Gardener") for id in said], disputes=[fees]),
        *(
            events.Answered(round=1, answer=Answer(id=id, panelist=id, text=text))
            for id, text in said.items()
        ),
        events.RoundClosed(round=1, counted=list(said)),
    ]
    run = fold("id", "2026", log)

    drawn = [point.text.split()[0] for point in statements_to_rate(run, run.rounds[0])]

    assert drawn == ["Fees", "Bees", "Plots", "Sheds", "Fees"]
