"""The manual's examples run, and its tables match the product."""

import re
from pathlib import Path

import pytest

import tholos
from tholos.app.declare import declare
from tholos.cli.app import app
from tholos.study.schema import Study
from tholos.sweeps.api import estimate_sweep

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES)


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", MANUAL, re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("study", blocks("yaml"), ids=lambda text: text[:30])
def test_study_files(study):
    Path("study.yaml").write_text(study)
    if study.startswith("# sweep.yaml"):
        assert estimate_sweep("study.yaml", {}).calls
        return
    people_only = "kind: human" in study and not declare("study.yaml", {}).model
    assert bool(tholos.estimate("study.yaml").calls) != people_only


@pytest.mark.parametrize("code", blocks("python"), ids=lambda text: text[15:45])
def test_python(code, server, monkeypatch, capsys):
    monkeypatch.setenv("THOLOS_MODEL", "ollama:fake")
    monkeypatch.setenv("OLLAMA_BASE_URL", server.url)
    exec(code, {})
    assert re.search("## (Recommendations|Cruxes)", capsys.readouterr().out)


def test_every_field_and_command_is_described():
    assert [field for field in Study.model_fields if f"`{field}`" not in MANUAL] == []
    assert [c.name for c in app.registered_commands if f"tholos {c.name}" not in MANUAL] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []
