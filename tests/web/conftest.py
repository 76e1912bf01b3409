import pytest

from tests.support.site import running_site


@pytest.fixture
def settings():
    return {}


@pytest.fixture
def site_database():
    """A test that needs a database of its own names it here."""


@pytest.fixture(scope="session")
def shared_site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    with running_site(f"sqlite:///{folder}/catalog.db", folder) as running:
        yield running


@pytest.fixture
def site(request, site_database, tmp_path, settings):
    if site_database or settings:
        with running_site(
            site_database or request.getfixturevalue("sqlite_catalog_url"), tmp_path, **settings
        ) as running:
            yield running
    else:
        shared = request.getfixturevalue("shared_site")
        shared.start_afresh(tmp_path)
        yield shared
