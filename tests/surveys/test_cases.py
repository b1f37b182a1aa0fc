"""Invented exports, in the layouts of real tools, that are easy to misread."""

from pathlib import Path

import pytest

from tests.surveys.exports import analyze, comments, warned

CASES = Path(__file__).parent / "cases"


def case(*names, **options):
    return analyze(*(str(CASES / f"{name}.csv") for name in names), **options)


@pytest.mark.parametrize(
    ("name", "flags", "people", "medians"),
    [
        ("row-counter", {}, 8, [8, 5, 2]),
        ("row-counter-12", {}, 12, [8, 5]),
        ("group-code", {}, 8, [8, 5]),
        ("qualtrics-multi-select", {}, 6, [7.5, 5.5]),
        ("qualtrics-sentiment", {"scale": "1-5"}, 6, [4]),
        ("qualtrics-minus-99", {"unable": "10"}, 6, [8, 5]),
        ("polis-votes", {"scale": "-1 to 1"}, 3, [1, -1]),
        ("long-labels", {}, 5, [9, 5, 7]),
    ],
)
def test_only_the_items_are_read(name, flags, people, medians):
    result = case(name, **flags)
    assert len(result.panel) == people
    assert [item.median for item in result.rounds[0].items] == medians


def test_a_grids_rows_are_compared_without_its_question():
    first, second = case("qualtrics-matrix-1", "qualtrics-matrix-2").rounds
    assert len({item.id for item in first.items + second.items}) == 9
    shifts = [item.stability and round(item.stability.mean_shift, 2) for item in second.items]
    assert shifts == [0.33, 0.5, 0.33, None, None, None]


def test_a_missing_value_is_no_group():
    result = case("na-cells", group="Stakeholder group", every_group=True)
    assert {seat.group for seat in result.panel} == {"Resident", "Trader", None}
    assert warned(result, "2 panelists (p6, p7)")
    assert [item.verdict for item in result.rounds[0].items] == ["in", "in"]


@pytest.mark.parametrize(
    ("name", "flags", "items"),
    [
        (
            "qualtrics-text-comments",
            {"labels": "Drop=1,Keep if reworded=2,Keep=3", "scale": None},
            ["Q2", "Q1", "Q3", "Q2", "Q1"],
        ),
        ("qualtrics-open-question", {}, ["Q3", "Q1", "Q3", "Q1"]),
    ],
)
def test_text_boxes_are_comments(name, flags, items):
    assert [item for item, _ in comments(case(name, **flags))] == items


def test_comments_after_a_grid_belong_to_no_one_row():
    assert comments(case("qualtrics-matrix-comments")) == []
    report = Path("report.md").read_text()
    assert "Allow them in November" in report
    assert "too broad" in report


def test_general_comments_name_nobody():
    analyze("Name,Pain,Sleep,Other comments\nIda Brandt,7,8,Too long. Ida Brandt (ib@example.org)")
    assert "Too long." in (report := Path("report.md").read_text())
    assert "Brandt" not in report
    assert "example.org" not in report


@pytest.mark.parametrize(
    ("name", "text"),
    [("cp1251", "Новые велосипедные дорожки"), ("gbk", "增加自行车道"), ("cp1250", "Nowe")],
)
def test_a_guessed_encoding_is_warned_of(name, text):
    result = case(f"encoding-{name}")
    assert result.rounds[0].items[0].text.startswith(text)
    assert warned(result, "--encoding")
