import threading

import pytest

from tests.store.conftest import postgres, use_store  # noqa: F401


@pytest.fixture(autouse=True)
def on_postgresql(isolated, use_store):  # noqa: F811
    use_store("postgresql")


@pytest.fixture
def gate():
    """What a scripted reply waits for."""
    opened = threading.Event()
    yield opened
    opened.set()
