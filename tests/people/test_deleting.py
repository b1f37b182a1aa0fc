"""Deleting a study takes with it the forks from which nobody could then be erased."""

import pytest

import tholos
from tests.conftest import PANEL
from tests.people.panel import persons, waiting_study
from tests.people.test_erasing import MARKS, SAID, left_in_home, rate
from tests.web.serving import serving


@pytest.fixture
def family(server):
    """A study, a fork that holds its answers by way of a deleted one, and one that holds none."""
    with waiting_study(panel=[*persons(), *PANEL[:2]], model="fake", base_url=server.url) as panel:
        rate(panel, SAID)
    child = tholos.fork(panel.id, 2, progress=False).id
    holding = tholos.fork(child, 2, progress=False).id
    assert tholos.delete(child) == []
    return panel.id, holding, tholos.fork(panel.id, 1, rounds=1, progress=False).id


def test_the_command_names_the_forks_and_deletes_them(family, cli):
    study, holding, empty = family
    assert f"people's answers: {holding}" in cli("delete", study).stderr
    assert [run.id for run in tholos.list_runs()] == [empty]
    assert left_in_home(*MARKS) == []


def test_the_page_names_the_forks_and_deletes_them(family, server):
    study, holding, empty = family
    tholos.cancel(study)
    with serving("fake", server.url) as app:
        assert f"answers: {holding}." in app.http.get(f"/runs/{study}").text
        app.submit(f"/runs/{study}/delete")
    assert [run.id for run in tholos.list_runs()] == [empty]
