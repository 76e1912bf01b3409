import pytest

from tests.support.site import running_site


@pytest.fixture
def settings():
    return {}


@pytest.fixture
def site_database(sqlite_url):
    return sqlite_url


@pytest.fixture
def site(site_database, tmp_path, settings):
    with running_site(site_database, tmp_path, **settings) as running:
        yield running
