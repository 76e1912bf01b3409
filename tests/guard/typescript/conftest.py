import pytest

from tests.guard.routes import site_over


@pytest.fixture(params=["fetch", "axios"])
def via(request):
    return request.param


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The address of a Tollcheck site with an empty catalog."""
    with site_over(f"sqlite:///{tmp_path_factory.mktemp('site') / 'catalog.db'}") as address:
        yield address


@pytest.fixture(autouse=True)
def _own_default_ledger(ledger, monkeypatch):
    monkeypatch.setenv("TOLLCHECK_LEDGER", str(ledger))
