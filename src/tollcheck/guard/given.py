"""Reads a URL, a 402, an option or a payload in the forms in which wallets hold them."""

from collections.abc import Mapping
from typing import Any

from tollcheck.listing.payment_required import Unreadable402, terms_in_reply
from tollcheck.listing.reader import raw_item
from tollcheck.listing.shapes import RawItem


def as_json(value: Any) -> Any:
    """The SDKs' models become what they are on the wire."""
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", by_alias=True, exclude_none=True)
    return dict(value) if isinstance(value, Mapping) else value


def as_text(value: str | bytes) -> str:
    return value.decode(errors="surrogateescape") if isinstance(value, bytes) else value


def option_given(selected: object) -> dict[str, Any] | None:
    """What is no option matches none of the 402's."""
    option = as_json(selected)
    return option if option is None or isinstance(option, dict) else {}


def terms_given(payment_required: object, body: str | bytes = "") -> RawItem:
    """Takes the decoded 402, its JSON text or its header's value. What cannot be read is noted in the item."""
    if isinstance(payment_required, str | bytes):
        text = as_text(payment_required).lstrip("\ufeff")
    else:
        raw = raw_item(as_json(payment_required))
        if raw.problem or not body:
            return raw._replace(surface="x402")
        text = raw.text
    try:
        terms = terms_in_reply([("payment-required", text)], as_text(body))
    except Unreadable402 as error:
        return RawItem("", problem=str(error))
    # Plain JSON is a mistake in a real header, but not here.
    return terms._replace(header=None) if text.lstrip().startswith("{") else terms
