import pytest

from tests.probe.operating import Operator
from tests.support.tls_servers import internet

__all__ = ["internet"]


@pytest.fixture
def operator(sqlite_url, internet, tmp_path):
    with Operator(sqlite_url, internet, tmp_path) as operator:
        yield operator


@pytest.fixture
def any_operator(database_url, internet, tmp_path):
    """The same, once on each database."""
    with Operator(database_url, internet, tmp_path) as operator:
        yield operator
