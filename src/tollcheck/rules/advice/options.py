"""Mistakes in one payment option, for which a client cannot sign."""

from collections.abc import Iterator

from tollcheck.chains.networks import PYTHON_V1_NETWORKS
from tollcheck.listing.severity import Severity
from tollcheck.listing.shapes import Flaw, Option, Terms
from tollcheck.messages.escaping import quoted
from tollcheck.rules.advice.field_types import SOME_TEXT, TEXT, WHOLE_NUMBER, FieldType, one_of, wrong_fields
from tollcheck.rules.rule import TermsRule

# Circle's Gateway signs for its own contract, not for the token's.
_OTHER_SIGNING_DOMAINS = ("GatewayWalletBatched",)
_SCHEMES_SIGNED_FOR_THE_TOKEN = ("exact", "batch-settlement", "auth-capture")

_MEMO = FieldType("at most 256 bytes", lambda memo: TEXT.holds(memo) and len(memo.encode(errors="replace")) <= 256)
_ANY_DOMAIN = {"name": SOME_TEXT, "version": SOME_TEXT}
_PAYMENT_FLOW = {"paymentFlow": one_of("authorization", "upfront", "escrow")}
_EXTRA_BY_FAMILY_AND_SCHEME: dict[tuple[str, str], dict[str, FieldType]] = {
    ("evm", "upto"): {"facilitatorAddress": SOME_TEXT},
    ("evm", "batch-settlement"): {"receiverAuthorizer": SOME_TEXT},
    ("evm", "auth-capture"): dict.fromkeys(("captureAuthorizer", "feeRecipient"), SOME_TEXT)
    | dict.fromkeys(("captureDeadline", "refundDeadline", "minFeeBps", "maxFeeBps"), WHOLE_NUMBER),
    ("solana", "exact"): {"feePayer": SOME_TEXT, "memo": _MEMO.optional},
    ("solana", "upto"): {"feePayer": SOME_TEXT, "receiverAuthorizer": SOME_TEXT, "withdrawDelay": WHOLE_NUMBER},
    ("stellar", "exact"): {"areFeesSponsored": one_of(True)},
    ("ton", "exact"): {"areFeesSponsored": one_of(True)},
}


def _wrong_extra(option: Option, types: dict[str, FieldType]) -> Iterator[Flaw]:
    return wrong_fields(option.extra, option.pointer_to("extra"), types, prefix="extra.")


def _signing_name(terms: Terms) -> Iterator[Flaw]:
    for option in terms.options:
        extra, token = option.extra, option.token
        # Permit2 has a domain of its own, though the auth-capture client still asks for the token's.
        uses_permit2 = extra.get("assetTransferMethod") == "permit2" and option.scheme != "auth-capture"
        if option.network.family != "evm" or option.scheme not in _SCHEMES_SIGNED_FOR_THE_TOKEN or uses_permit2:
            continue
        if not (token and token.signing_name) or extra.get("name") in _OTHER_SIGNING_DOMAINS:
            yield from _wrong_extra(option, _ANY_DOMAIN)
        elif extra.get("name") != token.signing_name or extra.get("version") != token.signing_version:
            domain = {"name": one_of(token.signing_name), "version": one_of(token.signing_version)}
            yield from _wrong_extra(option, domain)


def _missing_extra(terms: Terms) -> Iterator[Flaw]:
    for option in terms.options:
        if option.extra.get("paymentFlow") is not None:
            yield from _wrong_extra(option, _PAYMENT_FLOW)
        if needed := _EXTRA_BY_FAMILY_AND_SCHEME.get((option.network.family, option.scheme)):
            yield from _wrong_extra(option, needed)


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
        elif other := PYTHON_V1_NETWORKS.get(network.v1_name):
            detail = f"{quoted(spelling)} is {network.name} in TypeScript, and {other.name} in Python"
            yield Flaw(option.pointer_to("network"), detail)


SIGNING_NAME = TermsRule(
    id="signing-name",
    name="Wrong signing name",
    phrase="a wrong or missing signing name",
    severity=Severity.INFO,
    fires_on="On EVM, an extra.name or extra.version that is missing, or does not fit a known token's EIP-712 domain.",
    risk="The client will not sign, or signs for the wrong domain, and the token's contract rejects that.",
    remedy="Set extra.name and extra.version as the evidence says. They differ between networks, even for USDC.",
    example={"/accepts/0/extra/name": "USDC"},
    check=_signing_name,
    fails_payment="option",
)

NETWORK_SPELLING = TermsRule(
    id="network-spelling",
    name="Network spelling that SDKs refuse",
    phrase="a network spelling that the SDKs refuse",
    severity=Severity.INFO,
    fires_on="A network that is missing, goes by a nickname, has its v1 name in a v2 option, or has a "
    "v1 name that the SDKs take for different chains.",
    risk="The official clients find no option that they can pay.",
    remedy="Use the CAIP-2 id in v2, and the SDK's short name in v1.",
    example={"/accepts/0/network": "base-mainnet"},
    check=_network_spelling,
    fails_payment="option",
)

MISSING_EXTRA = TermsRule(
    id="missing-extra",
    name="Scheme's field missing",
    phrase="an option that lacks a field which its scheme needs",
    severity=Severity.INFO,
    fires_on="A field of extra that the scheme's client needs is missing or wrong, such as feePayer on Solana.",
    risk="The official clients stop before they sign, and the seller sees nothing.",
    remedy="Add the field that the evidence names. Your facilitator's /supported reply has those that are its own.",
    example={"/accepts/0/scheme": "upto"},
    check=_missing_extra,
    fails_payment="option",
)
