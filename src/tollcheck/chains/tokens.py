"""Known tokens, identified by network and address and never by name, and their exact value in dollars."""

from dataclasses import dataclass
from decimal import Decimal

from tollcheck.chains.addresses import canonical
from tollcheck.chains.csv_tables import rows
from tollcheck.chains.dollars import EXACT
from tollcheck.chains.networks import Network, find_network


@dataclass(frozen=True, slots=True)
class Token:
    symbol: str
    decimals: int
    peg: str
    issuer: str
    """On XRPL anyone may issue any currency code, so there the issuer is part of the identity."""
    signing_name: str
    signing_version: str
    """With the name, the EIP-712 domain that the token's contract checks, where it is known."""

    def usd(self, amount: Decimal) -> Decimal | None:
        return amount.scaleb(-self.decimals, EXACT) if self.peg == "USD" else None


_TOKENS = {
    (row["network"], canonical(find_network(row["network"]).family, row["address"])): Token(
        row["symbol"], int(row["decimals"]), row["peg"], row["issuer"], row["signing_name"], row["signing_version"]
    )
    for row in rows("tokens.csv")
}


# An address that is a contract on one EVM or Solana network has no key on the others either.
_CONTRACTS = {
    (family if (family := find_network(network).family) in ("evm", "solana") else network, address): token
    for (network, address), token in _TOKENS.items()
}


def token_at(network: Network, address: str) -> Token | None:
    """The known token whose own contract this is."""
    return _CONTRACTS.get((network.id, address)) or _CONTRACTS.get((network.family, address))


def asset_address(network: Network, asset: str) -> str:
    """The canonical address in an `asset`, which may be a CAIP-19 id such as `eip155:8453/erc20:0x…`."""
    if "/" in asset:
        chain, _, reference = asset.rpartition("/")
        if ":" in reference and find_network(chain).id == network.id:
            asset = reference.partition(":")[2]
    return canonical(network.family, asset)


def find_token(network: Network, address: str, issuer: object = None) -> Token | None:
    token = _TOKENS.get((network.id, address))
    return None if token and token.issuer and token.issuer != issuer else token


def format_usd(price: Decimal) -> str:
    """A plain decimal with no exponent and no trailing zeros."""
    digits = format(price, "f")
    return digits.rstrip("0").rstrip(".") if "." in digits else digits
