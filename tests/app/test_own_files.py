"""The user's files are not named in full, not written over, and not paid for unread."""

import json
from pathlib import Path

import pytest

import tholos
from tests.conftest import PANEL, QUESTION
from tests.people.panel import persons, waiting_study
from tholos.app.declare import declare
from tholos.app.start import create
from tholos.models.prompt import Profile
from tholos.runs.events import Profiled, StatusChanged
from tholos.store.database import home

NOTES = "The library had 412 visitors on Sundays."


def test_an_exported_log_names_no_folder(delphi, tmp_path, monkeypatch):
    Path("my papers").mkdir()
    for name in ("my papers/a.txt", "own.txt"):
        Path(name).write_text(NOTES)
    delphi(evidence="my papers", panel=[PANEL[0] | {"evidence": "own.txt"}, PANEL[1]])
    fork = tholos.fork("last", 2, progress=False)
    Path("my papers/tiny.gguf").write_text("")
    study = declare(QUESTION, {"model": "local:my papers/tiny.gguf"})
    failed = StatusChanged(status="failed", error=f"Cannot write {home()}/x.db: full.")
    local = create(study, then=[Profiled(model=study.model[0], profile=Profile(window=9)), failed])

    for id, names in ((fork.id, ['["my papers"]', '["own.txt"]']), (local, ["local:tiny.gguf"])):
        text = tholos.export(id, "log.jsonl").read_text()
        assert tmp_path.name not in text and all(name in text for name in names)
        assert tholos.import_run("log.jsonl") == tholos.show(id)
    monkeypatch.setenv("THOLOS_HOME", str(tmp_path / "other"))
    assert tholos.import_run("log.jsonl").error == "Cannot write x.db: full."


def test_no_output_takes_the_place_of_an_input(delphi, server):
    Path("papers").mkdir()
    files = {"items.csv": "text\nOpen.\n", "notes.md": NOTES, "papers/more.md": NOTES}
    for name, text in files.items():
        Path(name).write_text(text)
    study = {"items": "items.csv", "evidence": ["notes.md", "papers"]}
    Path("link.csv").symlink_to("items.csv")
    delphi(**study)
    jobs = [
        lambda: delphi(**study, output="papers/more.md"),
        lambda: tholos.export("last", "papers/../items.csv"),
        lambda: tholos.export("last", "link.csv"),
        lambda: tholos.write_report("last", "notes.md"),
        lambda: tholos.write_report("last", "papers/more.md"),
        lambda: tholos.extend("last", output="notes.md"),
        lambda: tholos.fork("last", 2, output="notes.md"),
    ]
    calls = len(server.calls)
    for job in jobs:
        with pytest.raises(tholos.InputError, match="one of the inputs"):
            job()

    assert {name: Path(name).read_text() for name in files} == files
    assert len(server.calls) == calls
    for _ in range(2):
        tholos.write_report("last", "papers/report.md")


@pytest.mark.parametrize("given", ["sites/ada.csv", "sites", "link.csv"])
def test_a_survey_is_kept_even_after_more_answers_came(given):
    Path("sites").mkdir()
    survey, rows = Path("sites/ada.csv"), "id,Pain,Sleep\nada,8,7\nbo,9,7\ncy,7,2\n"
    survey.write_text(rows)
    Path("link.csv").symlink_to(survey)
    Path("ada.csv").write_text("An earlier export.")
    tholos.analyze(given, scale="1-9", progress=False)
    survey.write_text(f"{rows}di,1,1\n")
    with pytest.raises(tholos.InputError, match="one of the inputs"):
        tholos.export("last", survey)
    assert "Pain" in tholos.export("last", "ada.csv").read_text()


def test_a_sweep_keeps_its_questions(server):
    Path("questions.csv").write_text("question\nWhy?\n")
    study = {"panel": PANEL[:2], "rounds": 1, "model": "fake", "embeddings": False}
    Path("sweep.yaml").write_text(json.dumps({"study": study, "questions": "questions.csv"}))
    with pytest.raises(tholos.InputError, match="one of the inputs"):
        tholos.sweep("sweep.yaml", base_url=server.url, output="questions.csv")
    done = tholos.sweep("sweep.yaml", base_url=server.url, progress=False)
    with pytest.raises(tholos.InputError, match="one of the inputs"):
        tholos.export(done.id, "questions.csv")


def test_a_study_with_no_readable_evidence_is_not_paid_for(delphi, server):
    Path("broken.pdf").write_bytes(b"%PDF-1.7 nothing")
    Path("empty").mkdir()
    with pytest.raises(tholos.InputError, match=r"None of the evidence.*broken\.pdf"):
        delphi(evidence=["broken.pdf", "empty"], panel=4)
    assert tholos.list_runs() == []

    Path("notes.md").write_text(NOTES)
    delphi(evidence=["broken.pdf", "notes.md"], review=True)
    Path("notes.md").unlink()
    with pytest.raises(tholos.InputError, match="None of the evidence"):
        tholos.resume("last", progress=False)
    assert server.calls == []


def test_peoples_answers_go_only_to_the_models_that_consent_named(server):
    fields = {"panel": [*persons(3), PANEL[0]], "model": "inhouse", "base_url": server.url}
    with waiting_study(**fields) as panel:
        for person in ("p1", "p2", "p3"):
            panel.submit(person, {"i1": {"value": "8", "text": "Families gain."}})
    other = {"base_url": f"{server.root}/other", "progress": False}
    calls = len(server.calls)
    for job in (
        lambda: tholos.fork(panel.id, 2, model="elsewhere", **other),
        lambda: tholos.fork(panel.id, 2, **other),
        lambda: tholos.fork(panel.id, 2, facilitator="elsewhere"),
        lambda: tholos.resume(panel.id, model="elsewhere", **other),
    ):
        with pytest.raises(tholos.InputError, match="agreed that their answers go to inhouse"):
            job()
    assert len(server.calls) == calls

    same = tholos.fork(panel.id, 2, progress=False)
    with pytest.raises(tholos.InputError, match="agreed"):
        tholos.fork(same.id, 2, model="elsewhere", **other)
    assert tholos.fork(panel.id, 1, model="elsewhere", **other).status == "finished"


def test_feedback_sheets_spare_the_survey():
    Path("round-2-items.csv").write_text(survey := "id,Pain\na,8\nb,7\nc,9\n")
    with pytest.raises(tholos.InputError, match="one of the inputs"):
        tholos.analyze("round-2-items.csv", scale="1-9", feedback=".", progress=False)
    assert Path("round-2-items.csv").read_text() == survey
