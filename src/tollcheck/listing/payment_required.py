"""Finds the x402 terms in a 402 reply."""

import base64
import json
from collections.abc import Iterable

from tollcheck.listing.envelopes import payment_required_in
from tollcheck.listing.parsing import parse
from tollcheck.listing.shapes import RawItem, SideText


class Unreadable402(ValueError):
    """The reply holds no x402 terms. The message says why, and quotes nothing of the reply."""


def terms_in_reply(headers: Iterable[tuple[str, str]], body: str, body_problem: str | None = None) -> RawItem:
    """The header decides the terms, and a broken one has no fallback, as with the official clients.

    An agent may still read the body, so it is kept. `body_problem` says why it is not whole.
    """
    body = body.lstrip("\ufeff").strip()
    fields = [(name.strip().lower(), value.strip()) for name, value in headers]
    values = {value for name, value in fields if name == "payment-required"}
    if len(values) > 1:
        raise Unreadable402("the reply has several PAYMENT-REQUIRED headers that differ")
    if values:
        has_body = body not in ("", "{}") or body_problem
        beside = (SideText("body", body, problem=body_problem),) if has_body else ()
        [header] = values
        return terms_in_header(header)._replace(header=header, beside=beside)
    if _holds_terms(body):
        return RawItem(body, surface="x402", kind="reply-body")
    schemes = {value.partition(" ")[0].lower() for name, value in fields if name == "www-authenticate"}
    if schemes & {"l402", "lsat"}:
        raise Unreadable402("the 402 offers L402 terms only")
    if "payment" in schemes:
        raise Unreadable402("the 402 offers MPP terms only")
    if body.startswith("<"):
        raise Unreadable402("the 402 is an HTML page with no PAYMENT-REQUIRED header")
    raise Unreadable402("the 402 has no PAYMENT-REQUIRED header and no x402 terms in its body")


def terms_in_header(value: str) -> RawItem:
    """Reads base64, padded or not, in either alphabet, and the plain JSON that some servers send.

    A value that was copied by hand says nothing of how the server spelled it, so it is kept in the standard form.
    """
    text = value
    if not value.startswith("{"):
        digits = "".join(value.split()).rstrip("=")
        try:
            decoded = base64.b64decode(digits + "=" * (-len(digits) % 4), altchars=b"-_", validate=True)
        except ValueError:
            raise Unreadable402("the PAYMENT-REQUIRED value is not base64") from None
        text, value = decoded.decode(errors="surrogateescape"), base64.b64encode(decoded).decode()
    if not _holds_terms(text):
        raise Unreadable402("the PAYMENT-REQUIRED value does not decode to x402 terms")
    return RawItem(text, surface="x402", header=value)


def _holds_terms(text: str) -> bool:
    try:
        value = parse(text).value
    except json.JSONDecodeError:
        return False
    return isinstance(value, dict) and (
        "accepts" in value or "x402Version" in value or bool(payment_required_in(value))
    )
