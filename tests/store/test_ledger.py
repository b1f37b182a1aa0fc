import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import tholos
from tholos.store import ledger, sweeps
from tholos.store.database import open_database
from tholos.store.ledger import Amount
from tholos.sweeps.api import declare_sweep, store_sweep
from tholos.sweeps.enrolment import to_do

pytestmark = pytest.mark.usefixtures("store")


def write_sweep(**fields):
    study = {"question": "Why?", "kind": "probability", "panel": ["A", "B"], "rounds": 1}
    Path("sweep.yaml").write_text(json.dumps(study | {"embeddings": False} | fields))
    return "sweep.yaml"


def test_runs_that_draw_at_once_share_the_budget_to_the_token():
    budget = 2**33  # more than a 32-bit column holds
    id, _ = store_sweep(declare_sweep(write_sweep(repeats=8, max_tokens=budget), {}))

    def draw_all(run):
        held = Amount()
        while True:
            more = held.plus(Amount(budget // 64))
            with database.writing(run) as connection:
                if not ledger.draw(connection, run, more, more):
                    return held.tokens
            held = more

    with open_database() as database, ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(draw_all, to_do(database, id))) == budget
        with database.reading() as connection:
            assert sweeps.find(connection, id).tokens == budget


def test_a_sweep_stops_for_its_budget_is_restored_goes_on_and_is_deleted(server):
    file = write_sweep(repeats=6, model="fake", base_url=server.url)
    stopped = tholos.sweep(file, max_tokens=2500, progress=False)
    assert (stopped.stop_reason, 0 < stopped.counts["finished"] < 6) == ("budget", True)

    tholos.restore(tholos.backup("backup.zip"))
    done = tholos.sweep(file, progress=False)
    assert (done.id, done.counts, len(server.calls)) == (stopped.id, {"finished": 6}, 12)

    tholos.delete(done.id)
    assert tholos.list_runs() == []
