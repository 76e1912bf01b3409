import gc
import os

import pytest
from hypothesis import HealthCheck, settings

from tollcheck.scoring.workers import fewer_collections

pytest_plugins = ["tests.support.databases"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _own_environment(tmp_path_factory):
    """No test sees the developer's settings, keys or stores, and none reports to a library's makers."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("TOLLCHECK_") or name in ("EVM_PRIVATE_KEY", "SVM_PRIVATE_KEY"):
                patch.delenv(name)
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        patch.setenv("OTEL_SDK_DISABLED", "true")
        patch.setenv("DO_NOT_TRACK", "1")
        patch.setenv("NO_PROXY", "127.0.0.1,localhost,::1")
        yield


@pytest.fixture(autouse=True, scope="session")
def _fewer_collections():
    with fewer_collections():
        yield


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What the imports make lives to the end, so the garbage collector is kept from walking it again and again."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()
