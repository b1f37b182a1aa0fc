import threading

import pytest


@pytest.fixture(autouse=True)
def on_postgresql(isolated, use_store):
    use_store("postgresql")


@pytest.fixture
def gate():
    """What a scripted reply waits for."""
    opened = threading.Event()
    yield opened
    opened.set()
