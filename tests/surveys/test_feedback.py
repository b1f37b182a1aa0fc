import re
from pathlib import Path

import pytest

import tholos
from tests.app.test_report import MARKUP, Page
from tests.ratings.questionnaires import imported, personas
from tholos.store.log import load_named
from tholos.study.items import Item
from tholos.study.sheet import read_items
from tholos.surveys.feedback import write_feedback

ROUND = {"pain": dict.fromkeys(range(8), 9), "work": dict(enumerate([1, 2, 2, 3, 8, 8, 9, 9]))}
TEXTS = {"work": {0: "Mine alone.", 1: "Too vague.", 7: MARKUP}}
GROUPS = dict(enumerate(["patients"] * 3 + ["surgeons"] * 4 + ["the chair"]))


def test_a_sheet_has_ones_own_answer_and_nobody_elses_identity():
    run = load_named(imported([ROUND], groups=GROUPS, texts=TEXTS))
    names = {seat.id: f"{seat.id}@example.org" for seat in run.panel}

    *sheets, _ = write_feedback(run, "out", names)

    assert [sheet.name for sheet in sheets] == [f"feedback-{name}.html" for name in names.values()]
    page = Page(sheets[0].read_text())
    assert "Your answer: 1: Mine alone." in page.text and page.text.count("Mine alone.") == 1
    assert "Lower: Too vague." in page.text and f"Higher: {MARKUP}" in page.text
    assert "script" not in page.tags
    # With both larger groups shown, the chair's rating could be worked out from the total.
    assert "surgeons" in page.text
    assert not re.search(r"patients|the chair|example\.org|Panelist \d", page.text)


def test_any_names_give_distinct_files_inside_the_folder():
    names = ["../../x", "Ann", "ann", "a/b", "a\\b", "名" * 300, "CON", ""]
    run = load_named(imported([ROUND]))

    paths = write_feedback(run, "out", {f"p{n}": name for n, name in enumerate(names)})

    assert sorted(paths) == sorted(Path("out").iterdir())
    assert len({path.name.casefold() for path in paths}) == 9


def test_a_round_without_ids_gets_one_sheet():
    sheet, _ = write_feedback(load_named(imported([ROUND], paired=False, texts=TEXTS)), "out", {})
    assert "Too vague." in sheet.read_text() and "Your answer" not in sheet.read_text()


def test_the_next_rounds_list_holds_the_unsettled_items_and_can_be_read_back():
    run = load_named(personas())
    unsettled = [item.id for item in tholos.show(run.id).rounds[1].items if not item.settled]

    path = write_feedback(run, "out", {})[-1]

    assert path.name == "round-3-items.csv"
    items = [Item(**fields) for fields in read_items(path).values()]
    assert items == [item for item in run.rounds[1].items if item.id in unsettled]


def test_a_run_without_items_has_no_feedback(delphi):
    with pytest.raises(tholos.InputError, match="no complete round of items"):
        write_feedback(load_named(delphi().id), "out", {})
