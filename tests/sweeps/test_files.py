import re
from pathlib import Path

import pytest
import xlsxwriter

import tholos
from tholos.study.sweep import labels
from tholos.sweeps.api import declare_sweep


def plan(text, options=(), **files):
    for name, content in {"sweep_yaml": text, **files}.items():
        Path(name.replace("_", ".")).write_text(content)
    return declare_sweep("sweep.yaml", dict(options))


def refused(words):
    return pytest.raises(tholos.InputError, match=re.escape(words))


@pytest.mark.parametrize(
    ("text", "blame"),
    [
        ("- a", "line 1: a sweep file holds one sweep"),
        (
            "question: Q?\nrepeat: 2",
            "line 2: repeat: there is no such field. Did you mean 'repeats'?",
        ),
        ("question: Q?\nrepeats: 0", "line 2: repeats: must be greater than or equal to 1"),
        ("question: Q?\nmax_tokens: lots", "line 2: max_tokens: must be a valid integer"),
        ("repeats: 2\nstudy: gone.yaml", "line 2: study: there is no file at gone.yaml"),
        ("repeats: 2\nstudy: study.yaml", "study.yaml, line 2: words: must be greater"),
        ("study:\n  question: Q?\n  panle: 3", "line 3: study.panle: there is no such field"),
        ("repeats: 2", "line 1: question: is required"),
        ("question: Q?\nvary: [rounds]", "line 2: vary: must hold a list for each factor"),
        ("question: Q?\nvary:\n  round: [1]", "line 3: vary.round: there is no such factor"),
        ("question: Q?\nvary:\n  rounds: 2", "line 3: vary.rounds: must be a list"),
        (
            "question: Q?\nvary:\n  rounds:\n  - 2\n  - 99",
            "line 5: vary.rounds[2]: must be a number",
        ),
        (
            "question: Q?\nvary:\n  rounds: [2, 2-2]",
            "line 2: vary: two conditions are the same study",
        ),
        (
            "question: Q?\nvary:\n  model:\n  - ollama:a\n  - b",
            "line 5: vary.model[2]: The model 'b'",
        ),
        (
            "question: Q?\nkind: rating\nvary: {protocol: [delphi, debate]}",
            "line 2: kind: is for Delphi",
        ),
        ("question: Q?\nlimits:\n  opnai: 2", "line 3: limits.opnai: there is no such provider"),
        ("question: Q?\nreview: true", "line 2: review: a sweep cannot wait for people"),
        ("question: Q?\nmodel: m\nbase_url: http://localhost:1\nmax_cost: 1", "price of m at"),
        (
            "question: Q?\nrepeats: 9999999999\nvary: {rounds: [1, 2]}",
            "asks for 19,999,999,998 runs",
        ),
        ("questions:\n- One?\n- One?", "line 3: repeats an earlier question"),
        ("questions:\n- One?\n- Is it #1 now?", "line 3: YAML reads all after ' #' as a comment"),
        ("questions:\n- One?\n- Which: this or that?", "line 3: must be a question"),
        ("questions:\n- {question: Who?, answer: Ada}", "line 2: answer: can be scored only"),
    ],
)
def test_a_mistake_is_blamed_on_its_line(text, blame):
    with refused(blame):
        plan(text, study_yaml="question: Q?\nwords: 1")


@pytest.mark.parametrize(
    ("sheet", "blame"),
    [
        ("name\nx", "no column headed 'question'"),
        ("question,answer", "has no questions"),
        ("question,answer\nA?,yes\nB?,maybe", "row 3: answer: must be yes or no"),
        ("question,answer\nA?,yes\nB?,no\nC?,0.7", "row 4: answer: must be yes or no"),
        ('question,answer\nA?,12\nB?,"1,250"', "row 3: answer: must be a number such as"),
        ("question,answer\nA?,yes\n,no", "row 3: has no question"),
        ("question,kind\nA?,guess", "row 2: kind: must be"),
        ("question,kind\nA?,choice", "row 2: a choice needs `options`"),
        ("question,options,answer\nA?,x|y,z", "row 2: answer: must be among the options: x, y"),
        ("question,scale,answer\nA?,1-5,6", "row 2: answer: must be on the scale 1-5"),
        ("id,question\na,A?\na,B?", "row 3: id: is an earlier question's"),
    ],
)
def test_a_mistake_in_the_questions_is_blamed_on_its_row(sheet, blame):
    with refused(blame):
        plan("questions: q.csv", q_csv=sheet)


def test_questions_read_the_same_from_every_format():
    with xlsxwriter.Workbook("q.xlsx") as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate(
            [["ID", "Question", "Known answer"], [7, "A?", True], [8, "B?", 0], [9, "C?"]]
        ):
            sheet.write_row(row, 0, cells)
    files = {
        "q_csv": "id;question;answer;source\n7;A?;Yes.;me\n\n8;B?;NO\n9;C?;",
        "q_jsonl": '{"id": 7, "question": "A?", "answer": true},\n```\n'
        '{"id": 8, "text": "B?", "outcome": 0}\n{"id": 9, "question": "C?", "answer": null}',
        "q_yaml": "- {id: 7, question: 'A?', answer: yes}\n"
        "- {id: 8, question: 'B?', answer: false}\n- {id: 9, question: 'C?'}",
    }
    for suffix in ("csv", "jsonl", "yaml", "xlsx"):
        read = plan(f"questions: q.{suffix}", **files)
        assert [tuple(dict(q).values()) for q in read.questions] == [
            ("7", "A?", 1),
            ("8", "B?", 0),
            ("9", "C?", None),
        ]
        assert {cell.study.kind for cell in read.cells} == {"probability"}


def test_each_path_starts_at_the_file_that_names_it():
    for name in ("lab/notes.txt", "lab/m.gguf", "lab/studies/own.txt"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("text")
    Path("lab/studies/s.yaml").write_text("question: Q?\npanel: [A, {title: B, evidence: own.txt}]")
    Path("lab/s.yaml").write_text(
        "study: studies/s.yaml\nevidence: notes.txt\nvary: {model: [local:m.gguf]}"
    )

    study = declare_sweep("lab/s.yaml", {}).cells[0].study
    assert study.all_evidence() == [
        str(Path(name).absolute()) for name in ("lab/notes.txt", "lab/studies/own.txt")
    ]
    assert study.model == [f"local:{Path('lab/m.gguf').absolute()}"]


def test_flags_override_the_file_and_a_budget_belongs_to_where_it_is_written():
    text = (
        "study: study.yaml\nwords: 20\nmax_tokens: 9000\nvary: {model: [ollama:a], rounds: [1, 2]}"
    )
    study = "question: Q?\nwords: 50\nmax_tokens: 700\nconcurrency: 3"
    flags = {"model": ["ollama:x", "ollama:y"], "rounds": 4, "max_tokens": 5000, "repeats": 2}
    read = plan(text, flags, study_yaml=study)

    assert read.conditions == [{"model": f"ollama:{name}", "rounds": "4"} for name in "xy"]
    assert (read.terms.max_tokens, read.terms.concurrency, len(read.cells)) == (5000, 3, 4)
    assert {(cell.study.words, cell.study.max_tokens) for cell in read.cells} == {(20, 700)}


def test_levels_that_read_alike_are_told_apart():
    read = plan("question: Q?\nvary: {panel: [2, [A, B], [C, D]]}")

    assert [each["panel"] for each in read.conditions] == [
        "2",
        "2 given (level 2)",
        "2 given (level 3)",
    ]


def test_a_models_name_is_shortened_only_while_it_stays_its_own():
    assert labels([{"model": "local:hub/a + local:hub/b"}, {"model": "c"}]) == ["a + b", "c"]
    assert labels([{"model": "local:x/a"}, {"model": "local:y/a"}]) == ["local:x/a", "local:y/a"]


def test_a_missing_key_stores_nothing():
    plan("question: Q?\nvary: {model: [ollama:a, 'openai:gpt-4o']}")
    with refused("OPENAI_API_KEY"):
        tholos.sweep("sweep.yaml")
    assert tholos.list_runs() == []


def test_the_example_is_a_sweep_of_two_models_on_known_answers():
    read = declare_sweep(Path(__file__).parents[2] / "examples" / "sweep.yaml", {})

    assert read.outline() == "2 conditions, 6 questions (6 with a known answer) and 1 repeat"
