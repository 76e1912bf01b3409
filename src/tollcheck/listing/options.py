"""Reads payment options, in their v1, v2 or mixed spelling."""

import re
from dataclasses import replace
from decimal import Decimal
from typing import Any

from tollcheck.chains.addresses import canonical
from tollcheck.chains.networks import PYTHON_V1_NETWORKS, Network, find_network
from tollcheck.chains.tokens import asset_address, find_token
from tollcheck.listing.shapes import Flaw, Option, Terms
from tollcheck.messages.escaping import quoted

# More than fit in 1 MiB if they are well formed, so only junk meets this limit.
MAX_OPTIONS = 10_000

_AMOUNT_KEYS = ("amount", "maxAmountRequired")
_OPTION_KEYS = ("scheme", "network", "asset", "payTo", "maxTimeoutSeconds", "extra", *_AMOUNT_KEYS)
# Not part of the protocol, so they never stand in for its fields. Some clients read them, so they may not disagree.
_RIVAL_AMOUNT_KEY = "max_amount_required"
_RIVAL_RECIPIENT_KEYS = ("recipient", "pay_to")
_RIVAL_ASSET_KEY = "currency"
_RIVAL_KEYS = (*_RIVAL_RECIPIENT_KEYS, _RIVAL_ASSET_KEY)

# 78 digits hold a uint256, the widest amount on any chain.
_WHOLE_AMOUNT = re.compile(r"(?=[0-9])0*+[0-9]{0,78}")
_DECIMAL_AMOUNT = re.compile(_WHOLE_AMOUNT.pattern + r"(\.[0-9]{1,96})?")
_TICKER = re.compile(r"[A-Za-z.]{2,10}")


def read_terms(accepts: object, pointer: str = "/accepts") -> Terms:
    return Terms(_read_options(accepts, pointer), pointer)


def states_an_option(node: dict[str, Any]) -> bool:
    """Whether it has, itself, all that a client needs in order to pay."""
    return "payTo" in node and "asset" in node and not node.keys().isdisjoint(_AMOUNT_KEYS)


def read_flat_terms(stated: dict[str, Any], pointer: str) -> Terms:
    """A tool, or a row of a manifest, states a list of options, the fields of one option, or both."""
    options = _read_options(stated.get("accepts"), f"{pointer}/accepts")
    flat = {key: value for key, value in stated.items() if key in _OPTION_KEYS}
    is_repeated = any(flat.items() <= option.given.items() for option in options)
    if not is_repeated and not flat.keys().isdisjoint(("payTo", *_AMOUNT_KEYS)):
        options.append(_read_option(stated, pointer))
    return Terms(options, pointer)


def read_recipient(address: str, network: str, pointer: str) -> Option:
    """A recipient that is stated apart from any terms. Its pointer leads to the address itself."""
    return replace(_read_option({"payTo": address, "network": network}, pointer), is_bare_address=True)


def _read_options(accepts: object, pointer: str) -> list[Option]:
    entries = accepts[:MAX_OPTIONS] if isinstance(accepts, list) else ()
    return [_read_option(entry, f"{pointer}/{index}") for index, entry in enumerate(entries)]


def as_python_signs(option: Option) -> Option:
    """The option on the chain that the official Python client would sign for. Its token and price follow."""
    network = PYTHON_V1_NETWORKS.get(text_at(option.given, "network") or "")
    return _read_option(option.given, option.pointer, network) if network else option


def _read_option(entry: Any, pointer: str, network: Network | None = None) -> Option:
    given: dict[str, Any] = entry if isinstance(entry, dict) else {}
    network = network or find_network(text_at(given, "network") or "")
    pay_to, asset, extra = text_at(given, "payTo"), text_at(given, "asset"), object_at(given, "extra")
    recipient = pay_to and canonical(network.family, pay_to)
    asset = asset and asset_address(network, asset)
    token = find_token(network, asset, extra.get("issuer")) if asset else None
    amount, amount_pointer, flaws = _read_amount(given, pointer, network, asset)
    price_usd = token.usd(amount) if token and amount is not None else None
    scheme = text_at(given, "scheme") or ""
    price = amount, amount_pointer, price_usd
    option = Option(pointer, given, scheme, network, pay_to, recipient, asset, token, *price, flaws)
    if not given.keys().isdisjoint(_RIVAL_KEYS):
        _compare_with_rivals(option)
    return option


def _compare_with_rivals(option: Option) -> None:
    """Notes each field that a rival contradicts. Of two assets, the one that costs more sets the price."""
    given, network, flaws = option.given, option.network, []
    for key in _RIVAL_RECIPIENT_KEYS:
        if option.recipient and (rival := text_at(given, key)) and canonical(network.family, rival) != option.recipient:
            flaws.append(_disagreement(given, option.pointer, key, "payTo"))
    if option.asset and (rival := text_at(given, _RIVAL_ASSET_KEY)) and not _names_asset(rival, option):
        flaws.append(_disagreement(given, option.pointer, _RIVAL_ASSET_KEY, "asset"))
        token = find_token(network, asset_address(network, rival), option.extra.get("issuer"))
        if token and option.amount is not None and (usd := token.usd(option.amount)) is not None:
            option.price_usd = max(usd, option.price_usd or usd)
    option.flaws[:0] = flaws


def parse_amount(value: object, network: Network, asset: str | None) -> Decimal | None:
    """An amount in the token's smallest unit, or None if it is malformed."""
    if type(value) is int:
        value = str(value)
    # XRPL's issued currencies count in whole tokens, and the convention of an unknown network is not known.
    allows_fraction = network.kind == "unknown" or (network.family == "xrpl" and asset != "XRP")
    pattern = _DECIMAL_AMOUNT if allows_fraction else _WHOLE_AMOUNT
    return Decimal(value) if isinstance(value, str) and pattern.fullmatch(value) else None


def text_at(node: dict[str, Any], key: str) -> str | None:
    value = node.get(key)
    return value if value and isinstance(value, str) else None


def object_at(node: dict[str, Any], key: str) -> dict[str, Any]:
    value = node.get(key)
    return value if isinstance(value, dict) else {}


def _read_amount(
    given: dict[str, Any], pointer: str, network: Network, asset: str | None
) -> tuple[Decimal | None, str, list[Flaw]]:
    """The highest that the option states, its pointer, and what is wrong with any of them."""
    keys = [key for key in _AMOUNT_KEYS if given.get(key) is not None]
    if not keys:
        missing = Flaw(pointer, "the option has neither amount nor maxAmountRequired")
        # Fiat billing may state its price out of band.
        return None, pointer, [] if network.family == "fiat" else [missing]
    if given.get(_RIVAL_AMOUNT_KEY) is not None:
        keys.append(_RIVAL_AMOUNT_KEY)

    highest, highest_key, flaws = None, keys[0], []
    for key in keys:
        amount = parse_amount(given[key], network, asset)
        if amount is None:
            detail = f"{key} is {quoted(given[key])}, not a whole number of the token's smallest unit"
            flaws.append(Flaw(f"{pointer}/{key}", detail))
            continue
        if highest is not None and amount != highest:
            flaws.append(_disagreement(given, pointer, key, highest_key))
        if highest is None or amount > highest:
            highest, highest_key = amount, key
    return highest, f"{pointer}/{highest_key}", flaws


def _names_asset(rival: str, option: Option) -> bool:
    """A ticker beside an address is a label, unless it is known to be the wrong one."""
    token = option.token
    if _TICKER.fullmatch(rival):
        return token is None or rival.upper() in (token.symbol.upper(), token.symbol.upper().split(".")[0], token.peg)
    return asset_address(option.network, rival) == option.asset


def _disagreement(given: dict[str, Any], pointer: str, key: str, other: str) -> Flaw:
    return Flaw(f"{pointer}/{key}", f"{key} is {quoted(given[key])} but {other} is {quoted(given[other])}")
