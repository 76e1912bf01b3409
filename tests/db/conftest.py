import pytest

from tests.catalog.conftest import operator

__all__ = ["operator"]


@pytest.fixture
def database_url(blank_database_url):
    """These tests make and migrate their stores themselves."""
    return blank_database_url
