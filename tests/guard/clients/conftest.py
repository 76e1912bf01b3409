import pytest

from tests.guard.market import Buyer


@pytest.fixture(params=["sync", "async", "httpx"], ids=["requests", "async httpx", "httpx"])
def buyer(request, ledger, monkeypatch, _no_ledger_is_shared):
    """With no settings, but for where the default ledger lies."""
    monkeypatch.setenv("TOLLCHECK_LEDGER", str(ledger))
    return Buyer(request.param)
