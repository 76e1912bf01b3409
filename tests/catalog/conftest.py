import pytest

from tests.catalog.operating import Operator


@pytest.fixture
def operator(database_url, tmp_path):
    with Operator(database_url, tmp_path) as operator:
        yield operator
