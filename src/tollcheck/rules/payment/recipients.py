"""Rules on who is paid."""

import re
from collections.abc import Iterator

from tollcheck.chains.addresses import is_burn, is_valid
from tollcheck.chains.tokens import token_at
from tollcheck.listing.severity import Severity
from tollcheck.listing.shapes import Flaw, Option, Terms
from tollcheck.messages.escaping import quoted
from tollcheck.rules.rule import TermsRule

_SCHEMES_THAT_PAY_AN_ADDRESS = ("", "exact", "upto", "batch-settlement", "auth-capture")
_ROLE = re.compile(r"[a-z][a-z_-]{2,23}")
# No network has these as addresses, though some would pass as a NEAR account or as a role.
_UNSET = re.compile(r"(0x)?(undefined|null|none|nil)|\$\{?[a-z_]\w*\}?|\{\{.*\}\}|%\w+%", re.IGNORECASE)
_OTHER_RECIPIENT = "0x2222222222222222222222222222222222222222"


def options_by_recipient(terms: Terms) -> dict[str, dict[str, Option]]:
    """For each network's id, the first option that pays each of its recipients."""
    networks: dict[str, dict[str, Option]] = {}
    for option in terms.options:
        if option.recipient:
            networks.setdefault(option.network.id, {}).setdefault(option.recipient, option)
    return networks


def _multiple_recipients(terms: Terms) -> Iterator[Flaw]:
    if len(terms.options) < 2:
        return
    for recipients in options_by_recipient(terms).values():
        first, *others = recipients.values()
        for option in others:
            detail = f"{quoted(first.pay_to)} and {quoted(option.pay_to)} are both paid on {option.network.name}"
            yield Flaw(option.pointer_to("payTo"), detail)


def _recipient_per_network(terms: Terms) -> Iterator[Flaw]:
    if len(terms.options) < 2:
        return
    first_of_family: dict[str, dict[str, Option]] = {}
    for recipients in options_by_recipient(terms).values():
        option = next(iter(recipients.values()))
        first = first_of_family.setdefault(option.network.family, recipients)
        if option.network.family in ("evm", "solana") and recipients.keys() != first.keys():
            other = next(iter(first.values())).network
            yield Flaw(option.pointer_to("payTo"), f"{option.network.name} and {other.name} pay different recipients")


def _invalid_recipient(terms: Terms) -> Iterator[Flaw]:
    for option in terms.options:
        network = option.network
        if _UNSET.fullmatch(option.pay_to or ""):
            yield Flaw(option.pointer_to("payTo"), f"{quoted(option.pay_to)} is what a variable gives when it is unset")
        elif network.kind == "unknown" or network.family == "fiat" or _names_a_role(option):
            continue
        elif option.given.get("payTo") is None:
            yield Flaw(option.pointer_to("payTo"), "the option has no payTo")
        elif not option.pay_to or not is_valid(network.family, option.pay_to):
            only_case_is_wrong = network.family == "evm" and is_valid("evm", (option.pay_to or "").lower())
            fault = "fails its EIP-55 checksum" if only_case_is_wrong else f"is not an address on {network.name}"
            yield Flaw(option.pointer_to("payTo"), f"{quoted(option.given['payTo'])} {fault}")


def _names_a_role(option: Option) -> bool:
    return option.scheme not in _SCHEMES_THAT_PAY_AN_ADDRESS and bool(_ROLE.fullmatch(option.pay_to or ""))


def _burn_recipient(terms: Terms) -> Iterator[Flaw]:
    for option in terms.options:
        if option.recipient and is_burn(option.network.family, option.recipient):
            yield Flaw(option.pointer_to("payTo"), f"nobody holds the key to {quoted(option.pay_to)}")
        elif option.recipient and (token := token_at(option.network, option.recipient)):
            yield Flaw(option.pointer_to("payTo"), f"{quoted(option.pay_to)} is {token.symbol}'s own contract")


MULTIPLE_RECIPIENTS = TermsRule(
    id="multiple-recipients",
    name="Several recipients on one network",
    phrase="different recipients on one network",
    severity=Severity.MEDIUM,
    fires_on="Options on the same network disagree on payTo, whether or not the addresses are valid.",
    risk="Who is paid depends on which option the client picks, and one may have been added by someone else.",
    remedy="Use one payTo for all options on a network.",
    example={"/accepts/1/payTo": _OTHER_RECIPIENT},
    check=_multiple_recipients,
)

RECIPIENT_PER_NETWORK = TermsRule(
    id="recipient-per-network",
    name="Recipient differs by network",
    phrase="recipients that differ between related networks",
    severity=Severity.LOW,
    fires_on="Two EVM networks, or two Solana networks, do not pay the same addresses.",
    risk="One key usually serves a whole family of networks, so a second address deserves a look.",
    remedy="Use the same payTo across a family of networks, unless you need separate wallets.",
    example={"/accepts/1/network": "eip155:137", "/accepts/1/payTo": _OTHER_RECIPIENT},
    check=_recipient_per_network,
)

INVALID_RECIPIENT = TermsRule(
    id="invalid-recipient",
    name="Invalid recipient",
    phrase="a missing or invalid recipient",
    severity=Severity.MEDIUM,
    fires_on="payTo is absent, or fails its network's address check. The check is skipped where the network is "
    'unknown or the scheme pays a role, but for an unset variable such as "undefined".',
    risk="The payment fails, or goes to a mistyped address that nobody controls.",
    remedy="Copy payTo again from the wallet that should be paid on this network.",
    example={"/accepts/0/payTo": "0x1234"},
    check=_invalid_recipient,
    stops_payment=True,
)

BURN_RECIPIENT = TermsRule(
    id="burn-recipient",
    name="Burn address",
    phrase="a burn address or a token's contract as recipient",
    severity=Severity.HIGH,
    fires_on="payTo is an address that no seller can spend from: all zeros, a burn address or a token's own contract.",
    risk="The money is lost. This is most often a placeholder that was never filled in, or asset copied by mistake.",
    remedy="Set payTo to a wallet that you control.",
    example={"/accepts/0/payTo": "0x000000000000000000000000000000000000dEaD"},
    check=_burn_recipient,
    stops_payment=True,
)
