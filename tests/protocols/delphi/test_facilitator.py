import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tholos
from tholos.models.prompt import estimate_tokens
from tholos.panels.window import fit


def point(text, *answers):
    return {"text": text, "answers": list(answers)}


def report(**fields):
    lists = ["agreements", "disagreements", "minority_views", "questions"]
    return {"summary": "A summary."} | {name: [] for name in lists} | fields


def seats(size):
    return [f"Role {number}" for number in range(size)]


def test_ties_are_checked(delphi, server, logged):
    reply = report(
        agreements=[point("Shared", "A1.1", "[a1.2]", "A1.2", "A9.9"), point("Lone", "A1.1")],
        disagreements=[{"text": "T", "sides": [point("For", "A1.3"), point("Against", "A1.3")]}],
        minority_views=[point("Invented", "A7.1")],
    )
    server.script = lambda call: reply if call.purpose == "report" and call.round == 1 else None

    result = delphi()

    checked = logged("reported")[0]["report"]
    assert checked["agreements"] == [point("Shared", "A1.1", "A1.2")]
    assert checked["disagreements"] == []
    assert checked["minority_views"] == [point("For", "A1.3"), point("Lone", "A1.1")]
    assert checked["untied"] == ["Against", "Invented"]
    (left_out,) = [answer.text for answer in result.rounds[0].answers if answer.id == "A1.4"]
    assert left_out in result.rounds[0].report
    for call in server.asked("answer")[4:]:
        assert left_out in call.texts[-1]
        assert "Invented" not in call.prompt


def test_dissent_does_not_vanish_from_the_final_report(delphi, server, logged):
    final = {"summary": "All agree.", "recommendations": [], "dissent": [], "changes": []}
    server.script = lambda call: final if call.purpose == "final" else None

    assert "Remaining dissent" in delphi().final_report
    concluded, reported = logged("concluded")[0]["report"], logged("reported")[-1]["report"]
    assert concluded["dissent"] == reported["disagreements"]


@pytest.mark.parametrize("window_is_given", [True, False])
def test_answers_beyond_the_window_are_summarised_in_stages(
    delphi, server, logged, window_is_given
):
    server.words, server.window = 150, 2048

    result = delphi(panel=seats(60), context=2048 if window_is_given else None)

    read = [call.prompt for call in server.asked("condense") if call.tokens <= 2048]
    for round in result.rounds:
        assert all(sum(answer.text in prompt for prompt in read) == 1 for answer in round.answers)
        assert "no point covers" not in round.report
    assert any(call.labels[0].startswith("N") for call in server.asked("condense"))
    assert logged("profiled")[-1]["profile"]["window"] == 2048
    assert all(call.tokens <= 2048 for call in server.calls) == window_is_given


def test_an_answer_lost_in_a_stage_stays_visible(delphi, server):
    server.words = 150

    def script(call):
        return {"views": [point("Most", *call.labels[1:])]} if call.purpose == "condense" else None

    server.script = script
    first = delphi(panel=seats(40), rounds=1).rounds[0]

    assert next(answer.text for answer in first.answers if answer.id == "A1.1") in first.report


def test_a_window_too_small_for_the_study_says_so(delphi, server):
    with pytest.raises(tholos.InputError, match="--context"):
        delphi(context="word " * 9000)
    assert tholos.list_runs() == []
    server.window = 600
    with pytest.raises(tholos.RunFailed, match="--context"):
        delphi(context="word " * 900, context_window=64_000)
    server.window = None
    assert tholos.resume("last", context_window=64_000, progress=False).status == "finished"


@pytest.mark.parametrize(
    ("backing", "view", "rounds", "expected"),
    [
        (4, "revised", "2-4", (2, "consensus")),
        (3, "revised", "2-4", (2, "consensus")),
        (2, "kept", "2-4", (2, "stable_disagreement")),
        (2, "kept", "1-4", (2, "stable_disagreement")),
        (2, "revised", "2-4", (4, "round_limit")),
        (4, "kept", 3, (3, "round_limit")),
    ],
)
def test_stopping(delphi, server, backing, view, rounds, expected):
    def script(call):
        if call.purpose == "report":
            sides = [point("Yes", *call.labels[:backing]), point("No", *call.labels[backing:])]
            disputes = [{"text": "Whether", "sides": sides}] * (backing < 4)
            return report(agreements=[point("It matters", *call.labels)], disagreements=disputes)
        if call.purpose == "answer" and call.schema:
            return json.loads(server.usual(call)) | {"view": view}
        return None

    server.script = script
    result = delphi(rounds=rounds)

    assert (len(result.rounds), result.stop_reason) == expected


@pytest.mark.parametrize(
    "split",
    [
        {"disagreements": [[["A1.1", "A1.2", "A1.3", "A1.4"], ["A1.3", "A1.4"]]]},
        {"disagreements": [[["A1.1", "A1.2", "A1.3"], ["A9.9"]]]},
        {"minority_views": [point("Yes", "A1.1", "A1.2"), point("No", "A1.3", "A1.4")]},
    ],
)
def test_a_badly_filed_split_is_no_consensus(delphi, server, split):
    disputes = [
        {"text": "Whether", "sides": [point(f"Side {len(ids)}", *ids) for ids in sides]}
        for sides in split.get("disagreements", [])
    ]
    shared = [point("It matters", "A1.1", "A1.2", "A1.3", "A1.4")]
    reply = report(agreements=shared, **split | {"disagreements": disputes})
    server.script = lambda call: reply if (call.purpose, call.round) == ("report", 1) else None

    assert len(delphi(rounds="1-2").rounds) == 2


def test_the_same_words_from_everyone_are_a_consensus(delphi, server):
    server.script = lambda call: None if call.schema else "Open it."
    assert delphi(rounds="1-2").stop_reason == "consensus"


def test_a_summary_that_rests_on_nothing_is_marked(delphi, server):
    reply = report(summary="All agree.", agreements=[point("Yes", "1", "2")])
    server.script = lambda call: reply if call.purpose == "report" else None
    assert delphi().rounds[0].report.startswith("Unchecked")


def test_failed_calls_never_make_a_consensus(delphi, server):
    def script(call):
        if call.purpose == "report":
            return report(agreements=[point("Yes", *call.labels)])
        return "" if call.role in ("Nurse", "Student") else None

    server.script = script
    assert delphi(rounds="1-2", quorum=2).stop_reason == "round_limit"


@given(st.lists(st.text(min_size=1), min_size=1, max_size=8), st.integers(40, 200))
def test_texts_that_fit_are_left_alone(texts, tokens):
    fitted = fit(texts, tokens)
    assert len(fitted) == len(texts)
    assert (fitted == texts) == (sum(map(estimate_tokens, texts)) <= tokens)
