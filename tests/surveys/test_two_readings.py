"""Layouts that can be read in two ways: each is read rightly, or refused with a flag that works."""

import pytest

from tests.surveys.exports import advised, analyze, refusal, table, values, warned, write
from tholos.runs.entries import Estimate
from tholos.surveys.order import order_of_files

RATED = {"Pain": "8 7 9 8 7 9", "Sleep": "5 6 4 7 5 2"}
PERCENT = {"kind": "probability", "scale": "0-100"}
QUANTITY = {"kind": "quantity", "scale": None}


def beside_items(header, cells):
    return table(**{header: cells}, **RATED)


def test_fractions_are_no_percentages():
    text = table(Rain="0.7 0.8 0.75 0.9")
    assert "--scale 0-1." in refusal(text, **PERCENT)
    assert "--scale 0-100%" in refusal(table(Sun="70 20"), table(Sun="0.7 0.2"), **PERCENT)
    assert "'Rain'" in refusal(table(Sun="70 20", Rain="0.7 0.8"), **PERCENT)
    assert "'Rain'" in refusal("id,item,value\na,Rain,0.2\nb,Rain,1", **PERCENT)
    assert "one is 75" in refusal(table(Rain="0.7 0.8 75 0.9"), **PERCENT)
    for scale, median in (("0-1", 0.775), ("0-100%", 0.00775)):
        (item,) = analyze(text, kind="probability", scale=scale).rounds[0].items
        assert item.median == pytest.approx(median)


@pytest.mark.parametrize(
    "columns", [{"Flood": "0.7% 0.9%"}, {"Flood": "0.5 4"}, {"Flood": "0.1 0.5", "Rain": "40 60"}]
)
def test_small_percentages_need_no_flag(columns):
    assert analyze(table(**columns), **PERCENT).rounds[0].items[0].median < 0.03


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("How many years have you worked in this field?", "1 2 3 1 2 3"),
        ("Q1. How long have you been a nurse?", "8 7 9 4 7 9"),
        ("How many years have you practised?", "3 12 25 4 7 9"),
        ("How many staff report to you?", "8 7 9 4 7 9"),
        ("Years in post", "1 2 3 1 2 3"),
        ("Ward [1 = acute; 2 = rehab; 3 = day care]", "1 2 3 1 2 3"),
        ("Sector (1 public, 2: private)", "1 2 2 1 2 1"),
        ("Gender", "1 2 2 1 2 1"),
        ("Role", "1 2 3 1 2 3"),
        ("Entry", "1 2 3 4 5 6"),
        ("Laufende Nummer", "6 5 4 3 2 1"),
        ("Submission number", "2 3 5 6 8 9"),
        ("Services used (select all that apply)", "1 2 2 4 1 3"),
        ("Services", "1,3 2 1,2,4 3,4 1 2"),
        ("Services", "1;3 2 1;2 3;4 1 2"),
    ],
)
def test_facts_codes_counters_and_ticks_are_left_out(header, cells):
    assert list(values(analyze(beside_items(header, cells)))) == list(RATED)


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Number of children", "1 2 3 1 2 3"),
        ("Dependants", "1 2 3 1 2 3"),
        ("Income bracket", "1 2 3 1 2 3"),
        ("Household size", "1 2 4 1 2 3"),
        ("Anzahl Kinder", "1 2 3 1 2 3"),
        ("Which department do you work in?", "1 2 3 1 2 3"),
        ("What's your highest degree? " + "Choose the nearest. " * 4, "1 2 3 1 2 3"),
        ("Visits per month", "1 2 3 1 2 3"),
        ("Dress code", "3 1 2 6 4 5"),
        ("Stakeholder category", "1 2 2 1 2 1"),
        ("Who", "1-Nurse 2-Doctor 1-Nurse 2-Doctor 1-Nurse 1-Nurse"),
        ("Zeile", "1 2 3 4 5 6"),
        ("Education", "8 7 9 8 7 9"),
        ("Experience", "2 1 2 3 1 2"),
        ("Duration", "8 7 9 8 7 9"),
        ("Language", "8 7 9 8 7 9"),
        ("Age", "8 7 9 8 7 9"),
        ("Name", "8 7 9 8 7 9"),
    ],
)
def test_an_unclear_column_is_asked_about(header, cells):
    text = beside_items(header, cells)
    message = refusal(text)
    assert list(values(analyze(text, skip=advised(message, "--skip")))) == list(RATED)
    assert list(values(analyze(text, take=advised(message, "--take")))) == [header.strip(), *RATED]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Number of falls", "8 7 9 5 7 9"),
        ("Length of stay", "1 2 3 1 2 3"),
        ("No new taxes", "1 2 3 1 2 3"),
        ("Type 2 diabetes screening", "1 2 3 1 2 3"),
        ("Stakeholder engagement", "1 2 3 1 2 3"),
        ("Your GP knows best", "1 2 3 1 2 3"),
        ("Staffing (1 nurse, 4 beds)", "1 2 3 1 2 3"),
        ("Check all equipment daily", "8 7 9 5 7 9"),
        ("How long you wait for care", "8 7 9 5 7 9"),
        ("Fewer signs", "1 2 3 1 2 3"),
        ("How important do you find parking?", "1 2 3 1 2 3"),
        ("Parking (1=not at all, 9=vital)", "1 2 3 1 2 3"),
        ("Parking", "3,5 2 1,5 4 1 2"),
        ("Parking", "3,7 2 7,2 4 1 2"),
        ("Education", "8-Important 9-Critical 8-Important 9-Critical 9-Critical 9-Critical"),
    ],
)
def test_items_that_look_like_those_are_kept(header, cells):
    assert list(values(analyze(beside_items(header, cells)))) == [header, *RATED]


def test_a_columns_neighbours_settle_it():
    text = table(Gender="1 2", Education="1 3", Pain="8 7", Language="9 7", Sleep="5 6")
    assert "--take 'Photo ID'" in refusal(text.replace("Language", "Photo ID"))
    assert list(values(analyze(text))) == ["Pain", "Language", "Sleep"]


def test_an_unpopular_item_among_others_is_no_fact():
    columns = {"Pain": "8 7", "Tumour size": "1 2", "Days off work": "2 3", "Sleep": "7 9"}
    assert list(values(analyze(table(**columns)))) == list(columns)


def test_a_column_for_each_option_is_an_item_on_yes_or_no():
    columns = {f"Which matter? Tick all that apply. [{row}]": "1 0" for row in ("Pain", "Sleep")}
    assert list(values(analyze(table(**columns), scale="0-1"))) == list(columns)


def test_codes_that_fill_the_scale():
    text = table(**{"Ward (1=acute, 2=rehab, 3=day)": "1 2 3"}, Pain="3 3 2")
    assert "--skip 'Ward" in refusal(text, scale="1-3")


def test_a_slip_does_not_hide_an_item():
    text = table(Pain="8 7 9", Education="8 77 9", Sleep="5 6 7")
    assert "'77' is off the scale" in refusal(text)


def test_commas_may_be_ticks_or_decimals():
    text = beside_items("Services", "1,3 2 1,2 3,4 1 2")
    assert advised(refusal(text), "--skip") == ["Services"]
    assert values(analyze(text, decimal=","))["Services"][0] == 1.3


def test_polis_counts_are_no_votes():
    text = """
        participant,group-id,n-comments,n-votes,n-agree,n-disagree,0,1
        0,0,1,1,1,0,1,
        1,1,0,1,0,1,,-1
    """
    assert values(analyze(text, scale="-1 to 1")) == {"0": [1, "missing"], "1": ["missing", -1]}


def test_a_row_for_each_answer_under_unknown_names():
    text = "idea_id,citizen_id,points\n" + "".join(
        f"{idea},{who},{idea + 6}\n" for who in (11, 12, 13) for idea in (1, 2)
    )
    message = refusal(text)
    flags = {name: advised(message, f"--{name}")[0] for name in ("id", "item", "value")}
    assert values(analyze(text, **flags)) == {"1": [7] * 3, "2": [8] * 3}
    assert len(analyze(text, take="points").panel) == 6


@pytest.mark.parametrize(
    "name",
    ["Pain_r{}", "R{}_Pain", "Pain (round {})", "Round {}: Pain", "PainRound{}", "Pain.wave{}"],
)
def test_rounds_side_by_side(name):
    result = analyze(f"{name.format(2)},{name.format(1)}\n8,2\n9,3\n,1")
    assert (values(result), values(result, 2)) == ({"Pain": [2, 3, 1]}, {"Pain": [8, 9]})
    assert result.rounds[1].items[0].stability.paired == 2


def test_rounds_side_by_side_in_words():
    assert values(analyze("Pain round one,Pain round two\n2,8\n3,9"), 2) == {"Pain": [8, 9]}


@pytest.mark.parametrize("names", [("q1_t1", "q1_t2"), ("q1r1", "q1r2"), ("q1", "q1_r2")])
def test_columns_that_may_be_rounds(names):
    text = table(**{names[0]: "2 3", names[1]: "8 9"})
    assert "--columns rounds" in refusal(text)
    assert values(analyze(text, columns="rounds"), 2) == {"q1": [8, 9]}
    assert len(values(analyze(text, columns="items"))) == 2


@pytest.mark.parametrize(
    "headers",
    [
        ["R1", "R2"],
        ["R1. Offer exercise", "R2. Offer advice"],
        ["Surgery for T1", "Surgery for T2", "Pain", "Sleep", "Mood"],
        ["Low dose", "High dose"],
    ],
)
def test_items_that_are_no_rounds_or_bounds(headers):
    assert list(values(analyze(table(**dict.fromkeys(headers, "7 8"))))) == headers


def test_files_that_name_their_round_in_each_header():
    result = analyze(table(pain_r1="2 3"), table(pain_r2="8 9"))
    assert result.rounds[1].items[0].stability.paired == 2


@pytest.mark.parametrize(
    "headers",
    [
        ("Q1_low", "Q1_best", "Q1_high"),
        ("Q1 (lower bound)", "Q1 (best guess)", "Q1 (upper bound)"),
        ("Q1Min", "Q1", "Q1Max"),
        ("Q1_lcl", "Q1_est", "Q1_ucl"),
        ("Q1_p25", "Q1_p50", "Q1_p75"),
        ("Q1_p05", "Q1_p50", "Q1_p95"),
    ],
)
def test_bounds_side_by_side(headers):
    text = table(**dict(zip(headers, ("1 2", "3 4", "5 9"), strict=True)), Q1_confidence="80 90")
    assert values(analyze(text, **QUANTITY)) == {
        "Q1": [Estimate(lower=1, best=3, upper=5), Estimate(lower=2, best=4, upper=9)]
    }
    assert len(values(analyze(text, columns="items", **QUANTITY))) == 4


def test_columns_that_may_be_bounds():
    assert "--kind quantity" in refusal(table(q_low="1 2", q_best="3 4", q_high="5 9"))
    assert "best guess" in refusal(table(q_low="1 2", q_high="5 9"), **QUANTITY)
    text = table(**{"Low income": "1 2", "Middle income": "3 4", "High income": "5 9"})
    assert "--columns bounds" in refusal(text, **QUANTITY)
    assert list(values(analyze(text, columns="bounds", **QUANTITY))) == ["income"]


def test_bounds_in_rounds_side_by_side():
    names = [f"q_{bound}_r{round}" for round in (1, 2) for bound in ("low", "best", "high")]
    result = analyze(table(**{name: str(n) for n, name in enumerate(names)}), **QUANTITY)
    assert values(result, 2) == {"q": [Estimate(lower=3, best=4, upper=5)]}


def test_sites_without_ids_are_different_people():
    write("one/leeds.csv", "Pain\n7\n8\n9")
    write("one/york.csv", "Pain\n1\n2\n3")
    assert values(analyze("one")) == {"Pain": [7, 8, 9, 1, 2, 3]}
    items = analyze("one", same_people=True).rounds[0].items
    assert [(item.section, item.mean) for item in items] == [("leeds", 8), ("york", 2)]


def test_many_files_of_one_length_may_be_one_panel():
    for name in "abcde":
        write(f"one/{name}.csv", "Pain,Sleep,Mood\n7,7,7\n8,8,8")
    assert "--same-people" in refusal("one")
    assert len(analyze("one", stack=True).panel) == 10


def test_files_with_other_items_are_the_same_people():
    write("one/a.csv", "Pain\n7\n8")
    write("one/b.csv", "Sleep\n1\n2")
    assert values(analyze("one")) == {"Pain": [7, 8], "Sleep": [1, 2]}


def test_sites_that_each_count_their_records_from_one():
    write("one/leeds.csv", "record_id,Pain\n1,7\n2,8")
    write("one/york.csv", "record_id,Pain\n1,1\n2,2")
    assert "--stack" in refusal("one")
    assert values(analyze("one", stack=True)) == {"Pain": [7, 8, 1, 2]}
    assert len(analyze("one", same_people=True).panel) == 2


def test_a_site_whose_answers_cannot_be_read_is_not_left_out():
    write("one/leeds.csv", "id,Pain\na,7")
    write("one/york.csv", "id,Pain\nb,High")
    assert "york.csv, row 2" in refusal("one")


@pytest.mark.parametrize(
    ("before", "after", "followed"),
    [
        ("Secure bicycle parking", "Safe bicycle parking", True),
        ("Fatige", "Fatigue", True),
        ("Public toilets", "Public lighting", False),
        ("Late evening buses", "Late evening trains", False),
        ("Knee pain", "Back pain", False),
        ("Dogs are allowed", "Dogs are not allowed", False),
    ],
)
@pytest.mark.parametrize(
    "grid", ["Q{}. How vital is each? [{}]", "Q{}. The town must pay for {} soon"]
)
def test_a_rewording_keeps_the_rows_own_words(before, after, followed, grid):
    rounds = (
        table(**{grid.format(1, "benches"): "7 8", grid.format(2, row): "7 8"})
        for row in (before, after)
    )
    assert warned(analyze(*rounds), "reworded") == followed


@pytest.mark.parametrize(
    ("names", "order"),
    [
        (["final.csv", "first.csv"], [1, 0]),
        (["study_2025_final.csv", "study_2025_second.csv", "study_2025_1st.csv"], [2, 1, 0]),
        (["round10.csv", "Round 9 final.xlsx"], [1, 0]),
        (["export 2.csv", "export 1.csv"], [1, 0]),
        (["a_2025-03-01.csv", "a_2024-12-24.csv"], [1, 0]),
        (["spring.csv", "autumn.csv"], [0, 1]),
        (["Delphi_March 30.csv", "Delphi_May 1.csv"], [0, 1]),
    ],
)
def test_the_order_that_files_names_give(names, order):
    assert order_of_files(names) == order


@pytest.mark.parametrize("header", ["By what date will the price halve?", "Cost parity (year)"])
def test_a_year_is_known_beside_words_of_amounts(header):
    (item,) = analyze(table(**{header: "2030 2035 2080 2100"}), **QUANTITY).rounds[0].items
    assert not item.settled
