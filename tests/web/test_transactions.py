import re
from pathlib import Path

import pytest

import tholos

OPENS_ONE = re.compile(r"\.(reading|writing|queueing|migrating)\(|mirror(\(\w*\))?\.append\(")


@pytest.mark.parametrize("shell", ["cli", "web", "mcp"])
def test_pages_and_commands_leave_transactions_to_their_features(shell):
    sources = list(Path(tholos.__file__).with_name(shell).rglob("*.py"))

    assert sources
    assert [path for path in sources if OPENS_ONE.search(path.read_text("utf-8"))] == []
