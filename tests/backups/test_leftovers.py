"""What a killed backup, restore or erasure leaves is gone after the next start or erasure."""

import subprocess
import sys

import pytest

import tholos
from tests.people.panel import waiting_study
from tests.people.test_planted_names import files_with
from tholos.people.erasure.api import erase
from tholos.store.database import home, open_database
from tholos.store.leftovers import workspace

KILLED = """
import os, tholos
from tholos.people.erasure import api as erasure
from tholos.store.database import open_database
from tholos.store.mirror import Mirror

die = lambda *_: os._exit(9)
"""


def killed(code):
    assert subprocess.run([sys.executable, "-c", KILLED + code], check=False).returncode == 9


@pytest.mark.parametrize("work", ["tholos.backup('out/new.zip')", "tholos.restore('all.zip')"])
def test_an_erasure_clears_up_after_a_killed_backup_or_restore(work, tmp_path):
    with waiting_study() as panel:
        tholos.backup("all.zip")
        killed(f"os.fsync = die; {work}")
        left = files_with(["Quill"], home() / "backups", tmp_path / "out")
        assert any(name.endswith(".partial") for name in left)
        erase(panel.mirror, "p1")
        assert files_with(["Quill"], home(), tmp_path / "out") == []


def test_the_next_start_finishes_a_killed_erasure(cli):
    with waiting_study() as panel:  # an open store keeps its write-ahead log, as under a server
        killed(
            "erasure.scrub = die\nwith open_database() as database:\n"
            f"    erasure.erase(Mirror(database, '{panel.id}'), 'p1')"
        )
        assert files_with(["Quill"], home()) != []
        cli("list")
        assert files_with(["Quill"], home()) == []


def test_a_start_leaves_a_workspace_that_is_in_use(cli):
    with open_database() as database, workspace(home(), database) as folder:
        cli("list")
        assert folder.exists()
