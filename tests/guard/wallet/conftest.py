import pytest

from tests.guard.wallet.shell import Shell, solana_market


@pytest.fixture
def shell(market, certificates, tmp_path):
    return Shell(tmp_path, certificates / "authority.pem")


@pytest.fixture(scope="session")
def solana():
    with solana_market() as market:
        yield market
