import pytest

from tests.probe.operating import Operator
from tests.support.tls_servers import internet
from tollcheck.jobs import engine

__all__ = ["internet"]


@pytest.fixture(autouse=True)
def _quick_polling(monkeypatch):
    monkeypatch.setattr(engine, "_POLL_SECONDS", 0.1)


@pytest.fixture
def operator(sqlite_catalog_url, internet, tmp_path):
    with Operator(sqlite_catalog_url, internet, tmp_path) as operator:
        yield operator


@pytest.fixture
def any_operator(database_url, internet, tmp_path):
    """The same, once on each database."""
    with Operator(database_url, internet, tmp_path) as operator:
        yield operator
