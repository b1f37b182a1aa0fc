"""Cells, columns and rows of one file."""

import pytest
import xlsxwriter

from tests.surveys.exports import analyze, comments, refusal, values, warned
from tholos.runs.entries import Estimate

READ = {"Pain": [7, 9], "Sleep": [3.5, "missing"]}


@pytest.mark.parametrize(
    "text",
    [
        "id;Pain;Sleep\na;7;3,5\nb;9;NA",
        "Our study, round 1\nExported:,2025-01-02\n\nid,Pain,Sleep\na,7,3.5\n,,\nb,9,",
        "id,Pain,Sleep\na,7,3.5\nid,Pain,Sleep\nb,9,\nMean,8,3.5\nSource: our own survey",
        "id,Pain,Sleep\n-,,\na,7,3.5\nb,9,\n```",
        ",Pain,Sleep\n1,Agree (7),3.5\n2,9 Critical,-",
        "Pain,Sleep,Minutes,Progress,Date,Age\n7,3.5,4,90,5 Jan 2025,34\n9,,2,90,6 Jan 2025,51",
        "rater,item,score\na,Pain,7\na,Sleep,3.5\nb,pain,9",
    ],
)
def test_layouts_of_the_same_answers(text):
    assert values(analyze(text)) == READ


def test_items_as_rows():
    text = "Item,Ann Lee,Bo Chen,Median\nPain,7,9,8\nSleep,3.5,,3.5"
    assert "add --item 'Item'" in refusal(text)
    assert values(analyze(text, item="Item")) == READ


@pytest.mark.parametrize(
    ("text", "message", "flags", "settled"),
    [
        (
            "id,Pain\n\na,7\nb,10",
            "r1.csv, row 4, column B ('Pain'): '10' is off the scale 1-9",
            {"unable": "10"},
            {"Pain": [7, "unable"]},
        ),
        ("id,Pain\na,7\nb,seven", "row 3, column B", {"labels": "Seven=7"}, {"Pain": [7, 7]}),
        ("id,Pain\na,Low\nb,Low", "holds: Low", {"labels": {"Low": 1}}, {"Pain": [1, 1]}),
        ("id,Pain,Beds\na,7,3\nb,8,40", "--skip 'Beds'", {"skip": "beds"}, {"Pain": [7, 8]}),
        ("id,Pain\n01,7\n1,8", "also answered in row 2", {"repeats": "last"}, {"Pain": [8]}),
        ("id,Pain\na,7\nA,8", "--repeats first", {"repeats": "first"}, {"Pain": [7]}),
        ("id,item,value\na,x,7\na,x,8", "row 3", {"repeats": "last"}, {"x": [8]}),
        ("7,3\n9,4", "--header-row 0", {"header_row": 0}, {"Column A": [7, 9], "Column B": [3, 4]}),
    ],
)
def test_a_refusal_names_the_flag_that_settles_it(text, message, flags, settled):
    assert message in refusal(text)
    assert values(analyze(text, **flags)) == settled


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("id,Pain\na,7,5", {}, "row 2, column C: the cell has no header"),
        ("E1,3,4,5\nE2,4,4,4", {}, "the header looks like answers"),
        ("id,Q1\nWho?,How bad is it?\na,7", {}, "--header-row 2"),
        ("id,Pain\n", {}, "no answers below its header"),
        ("id,Pain\na,7", {"id": "idd"}, "Did you mean 'id'?"),
        ("id,Pain\na,7", {"group": "job"}, "--group"),
        ("id,Pain\na,7", {"items": "("}, "regular expression"),
        ("id,Pain\na,7", {"items": "^Q"}, "matches --items"),
        ("id,Pain\na,7", {"scale": None}, "--scale 1-9"),
        ("id,Pain\na,7", {"scale": "9-1"}, "rising range"),
        ("id,Pain\na,7", {"labels": "Low"}, "Never=0"),
        ("id,Pain\na,7", {"rule": "vote"}, "--rule: must be"),
        ("id,Pain\na,4", {"rule": "rand", "scale": "1-5"}, "1-9 scale"),
        ("id,round,Pain\na,1,7\nb,,7", {}, "row 3, column B ('round')"),
        ("Pain\n" + "7\n" * 20_001, {}, "limit of 20,000"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input(text, flags, message):
    assert message in refusal(text, **flags)


def test_doubtful_columns_are_warned_of():
    text = "Wer,Pain,Beds,Mood,Minutes\n" + "".join(f"{n},7,40,Agree,5\n" for n in range(1, 5))
    result = analyze(text)
    assert list(values(result)) == ["Pain"]
    assert all(warned(result, f"'{name}'") for name in ("Wer", "Beds", "Mood", "Minutes"))
    assert warned(analyze("id,Q1,Q2\na,7,seven"), "'Q2'")
    assert list(values(analyze(text, items="Pain|Minutes"))) == ["Pain", "Minutes"]
    assert list(values(analyze("id,Pain,Minutes\n1,7,5", items=".*"))) == ["Pain"]


def test_items_named_like_a_long_table():
    assert values(analyze("expert,Outcome,Response\na,7,8\nb,9,2")) == {
        "Outcome": [7, 9],
        "Response": [8, 2],
    }


def test_a_failed_formula_is_warned_of():
    with xlsxwriter.Workbook("book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["Pain", 7])
        sheet.write_formula("A3", "=1/0", None, "#DIV/0!")
    assert warned(analyze("book.xlsx"), "1 cell with an error")


def test_comments_are_never_ratings():
    result = analyze("id,q1,q2,q2_comment,q1_comment\na,7,8,5,Fine.", items="^q")
    assert comments(result) == [("i1", "Fine."), ("i2", "5")]


def test_probabilities_with_bounds():
    text = """
        expert,claim,part,value,reason
        a,Rain,low,10,
        a,Rain,best guess,30%,Clouds.
        a,Rain,high,60,
        b,Rain,best guess,50,
    """
    assert "--bound COLUMN" in refusal(text, kind="probability", scale="0-100")
    result = analyze(text, kind="probability", scale="0-100", bound="part")
    assert values(result)["Rain"] == [
        Estimate(lower=0.1, best=0.3, upper=0.6),
        Estimate(lower=None, best=0.5, upper=None),
    ]
    assert comments(result) == [("i1", "Clouds.")]


def test_thousands_are_not_guessed():
    text, flags = "id;Visits\na;1,250\nb;2 000", {"kind": "quantity", "scale": None}
    assert "--decimal" in refusal(text, **flags)
    assert "--decimal" in refusal("id;Visits\na;1.250\nb;2,5", **flags)
    assert values(analyze(text, decimal=".", **flags)) == {"Visits": [1250, 2000]}
    assert values(analyze(text, decimal=",", **flags)) == {"Visits": [1.25, 2000]}


def test_a_sheet_for_each_round():
    with xlsxwriter.Workbook("book.xlsx") as book:
        book.add_worksheet("About").write_column(0, 0, ["Our study", "Rated in spring."])
        for name, rating in [("First", 7), ("Second", 8)]:
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["id", "Pain"])
            sheet.write_row(1, 0, [1, rating])
    assert "First, Second. Choose with --sheet" in refusal("book.xlsx")
    assert values(analyze("book.xlsx", sheet=["First", "Second"]), 2) == {"Pain": [8]}
