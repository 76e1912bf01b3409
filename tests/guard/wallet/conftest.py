import pytest

from tests.guard.wallet.shell import Shell, solana_market


@pytest.fixture
def shell(market, certificates, tmp_path, monkeypatch):
    # Loading the public authorities would be a fifth of each payment in this process.
    monkeypatch.setattr("certifi.where", lambda: str(certificates / "authority.pem"))
    return Shell(tmp_path, certificates / "authority.pem")


@pytest.fixture(scope="session")
def solana():
    with solana_market() as market:
        yield market
