import csv
import json
from pathlib import Path

import pytest

import tholos
from tests.conftest import PANEL, QUESTION


@pytest.fixture
def sweep_file(server):
    """Write sweep.yaml, around a study of three given personas over two rounds."""

    def write(study=(), **fields):
        usual = {"question": QUESTION, "panel": PANEL[:3], "rounds": 2, "embeddings": False}
        usual |= {"model": "fake", "base_url": server.url, "kind": "probability"}
        Path("sweep.yaml").write_text(json.dumps({"study": usual | dict(study), **fields}))
        return "sweep.yaml"

    return write


@pytest.fixture
def sweep(sweep_file):
    def run(study=(), options=(), **fields):
        return tholos.sweep(sweep_file(study, **fields), progress=False, **dict(options))

    return run


def rows_of(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def tokens(usage):
    return usage.input_tokens + usage.output_tokens
