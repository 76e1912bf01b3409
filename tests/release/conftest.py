from functools import cache

import pytest

from tests.release.stores import ReleasedStore
from tests.support.command import tollcheck


@pytest.fixture(scope="session")
def upgraded(tmp_path_factory):
    """Gives a release's SQLite store after a sync, so that no server re-scores it while a test reads."""

    @cache
    def upgraded(release):
        store = ReleasedStore(release, f"sqlite:///{tmp_path_factory.mktemp('store') / 'catalog.db'}")
        store.sync_again()
        return store

    return upgraded


@pytest.fixture(scope="session")
def output_of(upgraded):
    """Runs a command that changes nothing, once for all the tests that read it."""
    return cache(lambda release, command: tollcheck(*command.split(), env=upgraded(release).environment, cwd=release))
