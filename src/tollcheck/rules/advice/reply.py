"""Mistakes in a 402 as a whole, on which payments fail with no explanation."""

import re
from collections.abc import Iterator

from tollcheck.listing.options import object_at
from tollcheck.listing.severity import Severity
from tollcheck.listing.shapes import Flaw, Listing
from tollcheck.messages.escaping import quoted
from tollcheck.rules.advice.field_types import OBJECT, TEXT, WHOLE_NUMBER, FieldType, one_of, wrong_fields
from tollcheck.rules.rule import ListingRule, PaymentRequiredRule

_MAX_DESCRIPTION_CHARS = 500
_MAX_HEADER_BYTES = 16 * 1024
_STANDARD_BASE64 = re.compile(r"[A-Za-z0-9+/]*={0,2}")

_STRINGS = FieldType("a list of strings", lambda value: isinstance(value, list) and all(map(TEXT.holds, value)))
_DESCRIBED = {"description": TEXT.optional, "mimeType": TEXT.optional}
_ANY_402 = {"x402Version": one_of(1, 2), "error": TEXT.optional}
_V2_402 = {"resource": OBJECT.optional, "extensions": OBJECT.optional}
_V2_RESOURCE = _DESCRIBED | {
    "url": TEXT,
    "serviceName": TEXT.optional,
    "tags": _STRINGS.optional,
    "iconUrl": TEXT.optional,
}
# A wrong network or payTo has a rule of its own.
_ANY_OPTION = {"scheme": TEXT, "asset": TEXT, "maxTimeoutSeconds": WHOLE_NUMBER}
_V1_OPTION = (
    _ANY_OPTION
    | _DESCRIBED
    | {"maxAmountRequired": TEXT, "resource": TEXT, "outputSchema": OBJECT.optional, "extra": OBJECT.optional}
)
_V2_OPTION = _ANY_OPTION | {"amount": TEXT}


def _long_description(listing: Listing) -> Iterator[Flaw]:
    # A tool's own description never reaches a facilitator.
    for pointer, description in listing.descriptions.items() if listing.surface == "x402" else ():
        if len(description) > _MAX_DESCRIPTION_CHARS:
            yield Flaw(pointer, f"the description has {len(description):,} characters")


def _large_header(listing: Listing) -> Iterator[Flaw]:
    if listing.header and len(listing.header) > _MAX_HEADER_BYTES:
        yield Flaw("", f"the PAYMENT-REQUIRED header has {len(listing.header):,} bytes")


def _unencoded_header(listing: Listing) -> Iterator[Flaw]:
    if not listing.header:
        return
    # A saved header may have been folded.
    value = "".join(listing.header.split())
    if value.startswith("{"):
        yield Flaw("", "the PAYMENT-REQUIRED header holds plain JSON")
    elif not _STANDARD_BASE64.fullmatch(value):
        yield Flaw("", "the PAYMENT-REQUIRED header is in base64's URL alphabet")
    elif len(value) % 4:
        yield Flaw("", "the PAYMENT-REQUIRED header lacks base64's padding")


def _terms_in_body(listing: Listing) -> Iterator[Flaw]:
    if listing.kind == "reply-body" and listing.item.get("x402Version") != 1:
        yield Flaw("", "there is no PAYMENT-REQUIRED header, and the body does not say x402Version 1")


def _malformed_402(listing: Listing) -> Iterator[Flaw]:
    if not (listing.offer and listing.options):
        return
    root, fields = listing.offer
    yield from wrong_fields(fields, root, _ANY_402)
    is_v1 = fields.get("x402Version") == 1
    if not is_v1:
        yield from wrong_fields(fields, root, _V2_402)
        if isinstance(fields.get("resource"), dict):
            yield from wrong_fields(object_at(fields, "resource"), f"{root}/resource", _V2_RESOURCE)
    for option in listing.options:
        # In v2 `extra` may be left out, but may not be null.
        types = _V1_OPTION if is_v1 else _V2_OPTION | ({"extra": OBJECT} if "extra" in option.given else {})
        yield from wrong_fields(option.given, option.pointer, types)
        network, spelling = option.network, option.given.get("network")
        if network.v1_name and spelling == (network.id if is_v1 else network.v1_name):
            wanted = network.v1_name if is_v1 else network.id
            yield Flaw(option.pointer_to("network"), f"in v{1 if is_v1 else 2} it must be {quoted(wanted)}")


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
    fails_payment="always",
)

LARGE_HEADER = PaymentRequiredRule(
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

UNENCODED_HEADER = PaymentRequiredRule(
    id="unencoded-header",
    name="Header not in base64",
    phrase="a payment header that is not standard base64",
    severity=Severity.INFO,
    fires_on="A PAYMENT-REQUIRED header that is plain JSON, or base64 that is unpadded or in the URL alphabet.",
    risk="An official client cannot decode it, and does not fall back to the body.",
    remedy="Send the JSON as standard, padded base64.",
    example='A reply with the header `PAYMENT-REQUIRED: {"x402Version": 2, …}`.',
    check=_unencoded_header,
    fails_payment="always",
)

TERMS_IN_BODY = PaymentRequiredRule(
    id="terms-in-body",
    name="v2 terms only in the body",
    phrase="v2 terms that are only in the body",
    severity=Severity.INFO,
    fires_on="A 402 with no PAYMENT-REQUIRED header, whose body is not a v1 one.",
    risk="The official clients read a body only if it says x402Version 1, so they find no terms.",
    remedy="Send the same JSON in the PAYMENT-REQUIRED header, as standard, padded base64.",
    example='A reply with no such header, and the body `{"x402Version": 2, …}`.',
    check=_terms_in_body,
    fails_payment="always",
)

MALFORMED_402 = PaymentRequiredRule(
    id="malformed-402",
    name="402 that clients cannot parse",
    phrase="a field that the official clients refuse",
    severity=Severity.INFO,
    fires_on="In a 402, a field that is missing, has the wrong type, or belongs to the other x402Version.",
    risk="An official client refuses the whole 402 for one such field, in whichever option it stands.",
    remedy="Give the field as the evidence says. A v1 option has maxAmountRequired and resource; a v2 one, amount.",
    example='A 402 whose amount is the number 10000, and not the string "10000".',
    check=_malformed_402,
    fails_payment="always",
)
