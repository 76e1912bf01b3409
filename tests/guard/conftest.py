import time
from types import SimpleNamespace

import pytest
import trustme

from tests.guard.catalogs import StoredCatalog
from tests.guard.market import Buyer, Market
from tests.support.x402_sellers import mock_facilitator, serving
from tollcheck.catalog.query.catalog import Catalog
from tollcheck.config.settings import Settings
from tollcheck.web.app import create_app


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    folder, authority = tmp_path_factory.mktemp("certificates"), trustme.CA()
    authority.cert_pem.write_to_path(folder / "authority.pem")
    authority.issue_cert("127.0.0.1", "localhost").private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    return folder


@pytest.fixture(scope="session")
def _running_market(certificates):
    with mock_facilitator() as facilitator:
        market = Market(facilitator)
        with serving(market, ssl_certfile=certificates / "server.pem", timeout_keep_alive=600) as port:
            market.origin = f"https://127.0.0.1:{port}"
            yield market


@pytest.fixture
def market(_running_market, certificates, monkeypatch):
    for name in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"):
        monkeypatch.setenv(name, str(certificates / "authority.pem"))
    _running_market.facilitator.settled.clear()
    return _running_market


@pytest.fixture(autouse=True)
def _no_ledger_is_shared(monkeypatch):
    monkeypatch.setenv("TOLLCHECK_LEDGER", ":memory:")


@pytest.fixture
def buyer():
    return Buyer("sync")


@pytest.fixture
def clock(monkeypatch):
    """Time, as the guards that are made from now on see it, passes only when a test adds to `now`."""
    clock = SimpleNamespace(now=time.time())
    standing = SimpleNamespace(time=lambda: clock.now, monotonic=lambda: clock.now)
    for module in ("ledger.store", "payment.signed"):
        monkeypatch.setattr(f"tollcheck.guard.{module}.time", standing)
    return clock


@pytest.fixture(params=[1, 2], ids=["v1", "v2"])
def version(request):
    return request.param


@pytest.fixture
def catalog(sqlite_url, tmp_path):
    return StoredCatalog(sqlite_url, tmp_path)


@pytest.fixture
def server(catalog):
    """The address of Tollcheck's own web app, over `catalog`."""
    with catalog.open_or_make() as store, serving(create_app(Catalog(store), Settings())) as port:
        yield f"http://127.0.0.1:{port}"


@pytest.fixture
def ledger(tmp_path):
    return tmp_path / "ledger.db"
