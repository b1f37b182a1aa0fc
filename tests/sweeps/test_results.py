import io
import json
import random

import docx
import numpy as np
import pytest

import tholos
from tests.sweeps.conftest import rows_of, tokens
from tholos.files.tables import read_grids
from tholos.stats import scoring
from tholos.study.sweep import Design, Question
from tholos.sweeps import differences, shared_clients
from tholos.sweeps.api import estimate_sweep


def answering(alone, first, final):
    """`first` and `final` hold a value for each of the three personas."""

    def script(call):
        if call.purpose != "items":
            return {"reason": "It is so.", "value": alone}
        seat = ["Nurse", "Branch manager", "Student"].index(call.role)
        reason = "Opening hours matter." if seat or call.round == 1 else "Volunteers could help."
        return {"q1": {"reason": reason, "value": (first, final)[call.round - 1][seat]}}

    return script


def bounded(*bests):
    return [{"lower": 0, "best": best, "upper": 999} for best in bests]


def figures(row, name):
    return [float(row[f"{name}_{stage}"]) for stage in ("alone", "first", "final")]


def test_probabilities_are_scored_alone_and_as_each_pool(sweep, server):
    server.script = answering(0.4, [0.1, 0.6, 0.9], [0.7, 0.8, 0.9])
    result = sweep({"context": "A town."}, questions=[{"question": "Will it?", "answer": "yes"}])

    (row,) = rows_of(result.table_path)
    assert [row[name] for name in ("known", "alone", "first", "final")] == [
        "1",
        "0.4",
        "0.6",
        "0.8",
    ]
    assert figures(row, "brier") == [0.36, 0.16, 0.04]
    assert figures(row, "accuracy") == [0, 1, 1]
    assert float(row["value_convergence"]) == pytest.approx((1.6 - 0.4) / 3)
    assert float(row["novelty"]) == pytest.approx(22 / (22 + 2 * 21))
    assert (row["convergence"], row["persona_consistency"], row["cost"]) == ("", "", "")

    (alone,) = server.asked("reason")
    assert alone.texts[0].startswith("A town.\n\nWill it?")
    assert not any(word in alone.prompt.lower() for word in ("role", "panel", "nurse", "yes"))
    assert (row["calls"], result.usage.calls) == ("6", 7)
    assert int(row["tokens"]) < tokens(result.usage)


@pytest.mark.parametrize(
    ("question", "values", "score", "expected"),
    [
        (
            {"answer": 100, "unit": "km"},
            (*bounded(300), bounded(10, 50, 90), bounded(80, 90, 900)),
            "error",
            [200, 50, 10],
        ),
        ({"answer": 7, "scale": "1-9"}, (1, [2, 3, 9], [6, 7, 7]), "error", [6, 4, 0]),
        ({"answer": "b", "options": "A|B|C"}, ("A", [*"ABC"], [*"BBC"]), "accuracy", [0, 1 / 3, 1]),
        (
            {"answer": "A|B|C", "options": [*"ABC"], "kind": "ranking"},
            ([*"CBA"], [[*"BAC"]] * 3, [[*"ABC"], [*"ACB"], [*"BAC"]]),
            "accuracy",
            [0, 2 / 3, 1],
        ),
    ],
    ids=["quantity", "rating", "choice", "ranking"],
)
def test_each_kind_has_its_score(sweep, server, question, values, score, expected):
    server.script = answering(*values)
    result = sweep({"kind": None}, questions=[{"question": "Which?", **question}])

    assert figures(rows_of(result.table_path)[0], score) == pytest.approx(expected)


def test_a_baseline_that_fails_is_no_answer_and_fails_no_run(sweep, server):
    server.script = answering(7, [0.6] * 3, [0.8] * 3)
    result = sweep(questions=[{"question": "Will it?", "answer": "no"}])

    (row,) = rows_of(result.table_path)
    assert (row["status"], row["alone"], row["brier_alone"], row["brier_final"]) == (
        "finished",
        "",
        "",
        "0.64",
    )


def test_answers_that_become_known_later_are_scored_with_no_more_calls(sweep, server):
    server.script = answering(0.4, [0.6] * 3, [0.8] * 3)
    assert "brier_final" not in sweep(questions=["Will it?"]).runs[0].measures

    later = sweep(questions=[{"question": "Will it?", "answer": True}])
    assert (later.runs[0].measures["brier_alone"], len(server.calls)) == (pytest.approx(0.36), 7)


def test_the_estimate_counts_each_models_baseline_and_only_what_is_left(sweep, sweep_file, server):
    fields = {"questions": ["One?", "Two?"], "vary": {"model": ["a", ["a", "b"]]}}
    before = estimate_sweep(sweep_file(**fields), {})
    assert tholos.list_runs() == []

    assert (before.to_run, before.calls) == (4, sweep(**fields).usage.calls) == (4, 2 * (7 + 8))
    after = estimate_sweep("sweep.yaml", {"repeats": 3})
    assert (after.to_run, after.finished, after.calls) == (8, 4, 2 * before.calls)


def test_a_run_that_its_own_budget_ended_is_counted_and_not_averaged(sweep):
    result = sweep({"max_tokens": 1500, "rounds": 5})

    assert (result.conditions[0].counts, result.conditions[0].measures) == ({"cut short": 1}, {})


def test_every_protocol_is_gauged_alike_with_one_embedder(sweep, monkeypatch):
    class Embedder:
        def afresh(self):
            return self

        def embed(self, text):
            vector = np.random.default_rng(list(text.encode())).random(8, np.float32)
            return vector / np.linalg.norm(vector)

    loaded = []
    monkeypatch.setattr(shared_clients, "load_embedder", lambda _: loaded.append(1) or Embedder())
    result = sweep({"embeddings": True, "kind": None}, vary={"protocol": ["delphi", "debate"]})

    assert loaded == [1]
    delphi, debate = (run.measures for run in result.runs)
    first, last = (round.convergence for round in tholos.show(result.runs[0].id).rounds)
    assert delphi["convergence"] == pytest.approx(first.spread - last.spread, abs=1e-3)
    assert delphi["persona_consistency"] == pytest.approx(last.belief_similarity, abs=1e-3)
    assert debate.keys() >= {"convergence", "persona_consistency", "novelty", "tokens"}


def test_the_report_in_every_format_says_which_condition_did_better(sweep, server):
    good, bad = answering(0.5, [0.7] * 3, [0.9] * 3), answering(0.5, [0.5] * 3, [0.2] * 3)
    server.script = lambda call: (good if call.model == "good" else bad)(call)
    questions = [{"question": f"=<b>Will {n}?</b>", "answer": "yes"} for n in range(5)]
    result = sweep(questions=questions, vary={"model": ["good", "<i>bad"]})

    page = result.report_path.read_text()
    assert "<i>bad" not in page
    assert "An interval of no width" in page
    assert 'class="range"' in page
    word = docx.Document(io.BytesIO(tholos.write_report(result.id, "r.docx").read_bytes()))
    told = [paragraph.text for paragraph in word.paragraphs]
    assert (
        "good. The final pool's Brier score is 0.010. Against one model alone (0.250): better. "
        "Against the round-1 pool (0.090): better."
    ) in told
    assert any(
        line.startswith("<i>bad, against good. Higher in final Brier score") for line in told
    )
    assert word.inline_shapes
    assert "0.630 \\[0.630, 0.630\\]" in tholos.write_report(result.id, "r.md").read_text()

    assert rows_of(result.table_path)[0]["text"].startswith("'=")
    book = tholos.export(result.id, "t.xlsx")
    assert [len(grid.rows) for grid in read_grids(book, sheets=["runs", "items"])] == [11, 11]
    assert (
        json.loads(result.model_dump_json())["conditions"][1]["differences"]["brier_final"]["n"]
        == 5
    )


def test_too_few_runs_get_no_interval_and_the_report_says_so(sweep):
    result = sweep(repeats=2, questions=["One?", "Two?", "Three?"])

    assert {figure.low for figure in result.conditions[0].measures.values()} == {None}
    assert "only 3: too few to tell" in result.report_path.read_text()


def test_many_runs_on_few_questions_are_too_few_questions(sweep):
    result = sweep({"rounds": 1}, questions=["One?", "Two?"], vary={"temperature": [0, 1]})
    assert "Too few questions in common to tell" in result.report_path.read_text()
    with pytest.raises(tholos.InputError, match=r"is a sweep.*tholos sweep .*sweep.yaml"):
        tholos.resume(result.id)


def design(questions):
    asked = [Question(id=str(n), text="?") for n in range(questions)]
    return Design(factors=[], conditions=[{}], questions=asked, repeats=1, seed=1)


def test_repeats_of_a_question_do_not_narrow_its_interval():
    once = {(q, 1): {"x": q} for q in range(6)}
    often = {(q, repeat): {"x": q} for q in range(6) for repeat in range(40 if q else 1)}

    assert differences.means(design(6), often) == differences.means(design(6), once)


def test_intervals_over_eight_questions_hold_the_true_mean_about_95_times_in_100():
    draw = random.Random(0)
    samples = ({(q, 1): {"x": draw.gauss(0, 1)} for q in range(8)} for _ in range(400))
    found = [differences.means(design(8), sample)["x"] for sample in samples]

    assert 0.91 < np.mean([figure.low < 0 < figure.high for figure in found]) < 0.98


def test_differences_are_paired_and_skip_what_one_condition_lacks():
    hard = {(q, 1): {"x": 100.0 * q} for q in range(7)}
    little_more = {(q, 1): {"x": 100.0 * q + 1} for q in range(6)}

    assert dict(differences.differences(design(7), little_more, hard)["x"]) == {
        "mean": 1,
        "low": 1,
        "high": 1,
        "n": 6,
    }


def test_spread_is_the_mean_distance_between_two_answers():
    assert scoring.spread([1.0, 1.0, 9.0], 8) == pytest.approx(2 / 3)
    assert scoring.spread([0.0, 0.0], None) == 0
    assert scoring.spread([10.0, 30.0], None) == 0.5
    assert scoring.spread(["A"], None) is None


def test_feedback_varies_only_for_the_protocol_that_has_it(sweep_file):
    vary = {"protocol": ["delphi", "debate"], "feedback": ["full", "none"]}
    result = tholos.sweep(sweep_file({"kind": None}, vary=vary), progress=False)
    assert [(list(run.condition.values()), run.status) for run in result.runs] == [
        (["delphi", "full"], "finished"),
        (["delphi", "none"], "finished"),
        (["debate", "not used"], "finished"),
    ]
