import pytest

from tests.guard.market import Buyer


@pytest.fixture(params=["sync", "async", "httpx"], ids=["requests", "async httpx", "httpx"])
def buyer(request, tmp_path, monkeypatch):
    """With no settings, but for where the default ledger lies."""
    monkeypatch.setenv("TOLLCHECK_LEDGER", str(tmp_path / "ledger.db"))
    return Buyer(request.param)
