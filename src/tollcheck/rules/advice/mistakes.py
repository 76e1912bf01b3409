"""Mistakes that make payments fail with no explanation."""

from collections.abc import Iterator

from tollcheck.escaping import quoted
from tollcheck.listing.options import object_at
from tollcheck.listing.shapes import Flaw, Listing, Terms
from tollcheck.rules.rule import ListingRule, TermsRule
from tollcheck.severity import Severity

_MAX_DESCRIPTION_CHARS = 500
_MAX_HEADER_BYTES = 16 * 1024
# Circle's Gateway signs for its own contract, not for the token's.
_OTHER_SIGNING_DOMAINS = ("GatewayWalletBatched",)


def _long_description(listing: Listing) -> Iterator[Flaw]:
    # A tool's own description never reaches a facilitator.
    for pointer, description in listing.descriptions.items() if listing.surface == "x402" else ():
        if len(description) > _MAX_DESCRIPTION_CHARS:
            yield Flaw(pointer, f"the description has {len(description):,} characters")


def _large_header(listing: Listing) -> Iterator[Flaw]:
    if listing.header and len(listing.header) > _MAX_HEADER_BYTES:
        yield Flaw("", f"the PAYMENT-REQUIRED header has {len(listing.header):,} bytes")


def _unencoded_header(listing: Listing) -> Iterator[Flaw]:
    if listing.header and listing.header.startswith("{"):
        yield Flaw("", "the PAYMENT-REQUIRED header holds plain JSON")


def _signing_name(terms: Terms) -> Iterator[Flaw]:
    for option in terms.options:
        if not option.token or not option.token.signing_name or option.scheme != "exact":
            continue
        extra, expected = object_at(option.given, "extra"), option.token.signing_name
        if extra.get("name") in (expected, *_OTHER_SIGNING_DOMAINS) or extra.get("assetTransferMethod") == "permit2":
            continue
        pointer = f"{option.pointer}/extra/name" if "name" in extra else option.pointer_to("extra")
        stated = quoted(extra["name"]) if "name" in extra else "missing"
        yield Flaw(
            pointer, f'extra.name is {stated}; {option.token.symbol} on {option.network.name} signs as "{expected}"'
        )


def _network_spelling(terms: Terms) -> Iterator[Flaw]:
    for option in terms.options:
        network, spelling = option.network, option.given.get("network")
        if spelling == network.id or spelling in network.other_ids or not option.given:
            continue
        if not network.id:
            yield Flaw(option.pointer_to("network"), "the option names no network")
        elif spelling != network.v1_name or ("amount" in option.given and "maxAmountRequired" not in option.given):
            v1 = f' ("{network.v1_name}" in v1)' if network.v1_name else ""
            yield Flaw(option.pointer_to("network"), f"{quoted(spelling)} should be {quoted(network.id)}{v1}")


LONG_DESCRIPTION = ListingRule(
    id="long-description",
    name="Description over 500 characters",
    phrase="a description over 500 characters",
    severity=Severity.INFO,
    fires_on="A description of more than 500 characters.",
    risk="Coinbase's facilitator caps descriptions at 500 characters, so the payment fails.",
    remedy="Shorten the description to 500 characters, and move the detail into the schemas.",
    example="A description of 501 characters.",
    check=_long_description,
)

LARGE_HEADER = ListingRule(
    id="large-header",
    name="Header over 16 KB",
    phrase="a payment header over 16 KB",
    severity=Severity.INFO,
    fires_on="A PAYMENT-REQUIRED header of more than 16 KB.",
    risk="Many clients and proxies drop a reply with so large a header.",
    remedy="Offer fewer options, or trim the schemas and the output example.",
    example="A 402 that carries a 20 KB output example in its header.",
    check=_large_header,
)

UNENCODED_HEADER = ListingRule(
    id="unencoded-header",
    name="Header not in base64",
    phrase="a payment header that is not base64",
    severity=Severity.INFO,
    fires_on="Plain JSON in the PAYMENT-REQUIRED header.",
    risk="The official clients cannot decode it, and do not fall back to the body.",
    remedy="Send the JSON as standard, padded base64.",
    example='A reply with the header `PAYMENT-REQUIRED: {"x402Version": 2, …}`.',
    check=_unencoded_header,
)

SIGNING_NAME = TermsRule(
    id="signing-name",
    name="Wrong signing name",
    phrase="a wrong or missing signing name",
    severity=Severity.INFO,
    fires_on="An exact option for a known token whose extra.name is missing, or is not that token's EIP-712 name.",
    risk="The buyer signs for the wrong domain, and the token's contract rejects the signature.",
    remedy="Set extra.name to the name in the evidence. It differs between networks, even for USDC.",
    example={"/accepts/0/extra/name": "USDC"},
    check=_signing_name,
)

NETWORK_SPELLING = TermsRule(
    id="network-spelling",
    name="Network spelling that SDKs refuse",
    phrase="a network spelling that the SDKs refuse",
    severity=Severity.INFO,
    fires_on="A network that is missing, goes by a nickname, or has its v1 name in a v2 option.",
    risk="The official clients find no option that they can pay.",
    remedy="Use the CAIP-2 id in v2, and the SDK's short name in v1.",
    example={"/accepts/0/network": "base-mainnet"},
    check=_network_spelling,
)
