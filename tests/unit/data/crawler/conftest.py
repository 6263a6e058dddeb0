import pytest
from local_site import LocalSite


@pytest.fixture(autouse=True)
def disable_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def site():
    with LocalSite() as server:
        yield server
