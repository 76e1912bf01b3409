import gc
import os

import pytest
import trustme
from hypothesis import HealthCheck, settings

from tollcheck.scoring.workers import fewer_collections

pytest_plugins = ["tests.support.databases"]

# These share a browser or a Node process, and take longest.
_FOLDERS_RUN_WHOLE = ("tests/web/pages/", "tests/guard/typescript/")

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
        # No test needs the public authorities, and each new httpx client would take 25 ms to load them.
        trustme.CA().cert_pem.write_to_path(authority := tmp_path_factory.mktemp("trust") / "authority.pem")
        patch.setenv("SSL_CERT_FILE", str(authority))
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


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share servers go to one worker."""
    items.sort(key=lambda item: not item.nodeid.startswith(_FOLDERS_RUN_WHOLE))
    for item in items:
        file = item.nodeid.partition("::")[0]
        item.add_marker(pytest.mark.xdist_group(next(filter(file.startswith, _FOLDERS_RUN_WHOLE), file)))
