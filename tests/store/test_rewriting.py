"""An erasure, as each kind of store sees it."""

import pytest

from tests.people.panel import waiting_study
from tholos.people.erasure.api import erase
from tholos.runs.events import Warned
from tholos.store import log
from tholos.store.liveness import has_runner
from tholos.store.runner import Rewritten, take_run


def test_an_owner_logs_nothing_until_it_has_folded_the_rewritten_log(store):
    with waiting_study(erase_answers=True) as panel:
        database = panel.mirror.database
        panel.submit("p1", {"i1": 9})
        panel.close()
        with take_run(database, panel.id, lambda run, event: None) as owner:
            erase(panel.mirror, "p1")
            with pytest.raises(Rewritten):
                owner.append([Warned(text="Stale")])
            owner.refold()
            assert owner.run.rounds[0].answers == {}
            owner.append([Warned(text="Fresh")])
        assert panel.run.warnings == ["Fresh"]
        with database.reading() as connection:
            assert not has_runner(log.run_row(connection, panel.id))
