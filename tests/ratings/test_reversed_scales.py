"""A scale whose labels put agreement at the low end."""

from pathlib import Path

import pytest

import tholos
from tests.conftest import PANEL
from tholos.models.prompt import Profile
from tholos.study.items import Scale

LIKERT = ["Strongly agree", "Agree", "Neither agree nor disagree", "Disagree", "Strongly disagree"]


@pytest.mark.parametrize(
    "labels",
    [
        LIKERT,
        ["Yes", "No"],
        ["Essential", "Important", "Somewhat important", "Not at all important"],
        ["Most important", "Middling", "Least important"],
        ["Highly appropriate", "Uncertain", "Inappropriate"],
        ["Strongly support", "Support", "Oppose", "Strongly oppose"],
        ["Agree", "Don't know", "Don't agree"],
        ["Muy de acuerdo", "Ni de acuerdo ni en desacuerdo", "Muy en desacuerdo"],
        ["Tout à fait d'accord", "Pas du tout d'accord"],
        ["Stimme voll zu", "Stimme gar nicht zu"],
    ],
)
def test_labels_tell_which_way_a_scale_runs(labels):
    assert Scale.model_validate(labels).is_reversed
    assert not Scale.model_validate(labels[::-1]).is_reversed


@pytest.mark.parametrize(
    ("labels", "is_reversed"),
    [
        ({1: "Strongly agree", 2: "Agree"}, True),
        ({5: "Strongly disagree"}, True),
        ({4: "Agree", 5: "Strongly agree"}, False),
        ({1: "Of limited importance"}, False),
        ({2: "Slightly important", 3: "Important"}, False),
        ({3: "Important"}, False),
        ({1: "Important", 5: "Vital"}, False),
        ({1: "No pain", 5: "Unacceptable pain"}, False),
        ({1: "Never", 5: "Always"}, False),
    ],
)
def test_so_do_the_labels_of_one_half(labels, is_reversed):
    assert Scale(low=1, high=5, labels=labels).is_reversed == is_reversed


@pytest.mark.parametrize(("agree", "verdicts"), [(None, ["in", "out"]), ("4-5", ["out", "in"])])
def test_a_survey(agree, verdicts):
    rows = ["Strongly agree,Disagree", "Agree,Strongly disagree"] * 2
    Path("r1.csv").write_text("\n".join(["Open on Sundays,Close on Mondays", *rows]))
    labels = {label: point for point, label in enumerate(LIKERT, 1)}
    result = tholos.analyze("r1.csv", labels=labels, agree=agree, progress=False)
    assert [item.verdict for item in result.rounds[0].items] == verdicts


@pytest.mark.parametrize("rule", ["percent", "comet", "rand", "ipras", "iqr", "cvi"])
def test_a_study_with_scales_that_run_both_ways(delphi, server, rule):
    server.script = lambda call: {q: {"reason": "So.", "value": 1} for q in call.items} or None
    items = ["Open.", {"text": "Close.", "scale": {1: "Strongly agree", 9: "Strongly disagree"}}]
    result = delphi(items=items, panel=PANEL, consensus=rule, rounds=1)
    assert [item.verdict for item in result.rounds[0].items] == ["out", "in"]
    assert "On the scale 1-9, reversed:" in Path("report.md").read_text()


def test_a_small_model_that_agrees_rates_low(delphi, server, monkeypatch):
    small = Profile(window=4096, guided=True)
    monkeypatch.setattr("tholos.engine.advance.look_up", lambda *_: small)
    monkeypatch.setattr("tholos.panels.small.stance.agreement", lambda _: 1.0)
    item = delphi(items=["Open."], scale=LIKERT, rounds=1).rounds[0].items[0]
    assert (item.median, item.verdict) == (1, "in")
