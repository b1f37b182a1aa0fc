import pytest

from tests.postgres import running_postgres


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as server:
        yield server


@pytest.fixture
def use_store(request, monkeypatch):
    """Go on with an empty database of this kind. For SQLite, that takes a new THOLOS_HOME."""

    def use(kind):
        url = request.getfixturevalue("postgres").new_database() if kind == "postgresql" else ""
        monkeypatch.setenv("THOLOS_DATABASE_URL", url)

    return use


@pytest.fixture(params=["sqlite", "postgresql"])
def store(request, use_store):
    use_store(request.param)
    return request.param
