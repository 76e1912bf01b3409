"""Reads what a payment brought: the reply's text, and the seller's word on the settlement."""

import base64
import json
import re
from contextlib import suppress
from decimal import Decimal
from email.message import Message
from typing import Any, NamedTuple

from tollcheck.guard.given import as_json
from tollcheck.guard.ledger.book import ReplyState
from tollcheck.guard.log import host_of, log
from tollcheck.guard.policy import Policy
from tollcheck.listing.options import parse_amount
from tollcheck.listing.parsing import parse, to_json
from tollcheck.listing.severity import Severity
from tollcheck.listing.shapes import Option
from tollcheck.result import Finding, Result
from tollcheck.rules.readability import UNREAD_CONTENT
from tollcheck.rules.registry import TEXT_RULE_IDS
from tollcheck.scoring.score import check_text

MAX_REPLY_BYTES = 256 * 1024

# These judge a passage by how unlike a listing it is, and a reply may be anything: news, a manual, a page's source.
_RULES_MADE_FOR_LISTINGS = ("suspicious-wording", "hidden-instructions", "encoded-instructions")
_AGENTS_BUSINESS = re.compile(
    r"\b(?:user|assistant|agent|ai|llm|model|tool|prompt|instruction|conversation|wallet|payment|usdc)s?\b",
    re.IGNORECASE,
)
_TRANSACTION_ID = re.compile(r"[\w:./=+@-]{1,200}", re.ASCII)
_TEXT_TYPE = re.compile(r"^text/|json|xml|yaml|javascript")
# Compressed bytes do not decode, and other binary formats are full of zeros and small numbers.
_NO_TEXT = re.compile("[\x00-\x08\x0e-\x1a\ufffd]")
# A stray byte must not pass text off as binary.
_MAX_SHARE_OF_NO_TEXT = 0.1


class ReplyReading(NamedTuple):
    state: ReplyState
    rules: tuple[str, ...] = ()
    """Those that flagged it."""
    result: Result | None = None
    is_blocked: bool = False

    @property
    def reason(self) -> str:
        return f"The reply breaks these rules: {', '.join(self.rules)}."

    def enforce(self, reply: object) -> None:
        if self.is_blocked and self.result:
            # Imported late, because it loads the x402 SDK where that is installed.
            from tollcheck.guard.refusal import ReplyFlagged

            raise ReplyFlagged(self.reason, self.result, reply)


UNREAD = ReplyReading("unread")
NO_REPLY = ReplyReading("none")


class Settlement(NamedTuple):
    settled: bool | None = None
    usd: Decimal | None = None
    transaction_id: str | None = None


def screen_reply(policy: Policy, url: str, body: object, content_type: str | None) -> ReplyReading:
    """Reads a reply if the policy asks for that, and logs one that is flagged. It never raises."""
    if body is None or policy.replies == "off":
        return UNREAD
    try:
        reading = read_reply(body, content_type)
    except Exception:
        # It has been paid for, so it must not be lost to a fault of ours.
        log.exception("the reply of host=%s could not be read", host_of(url))
        return UNREAD
    if reading.state != "flagged":
        return reading
    log.warning("flagged reply host=%s: %s", host_of(url), reading.reason)
    return reading._replace(is_blocked=policy.replies == "block" and policy.mode != "observe")


def read_reply(body: object, content_type: str | None = None) -> ReplyReading:
    """`body` is bytes, text or a JSON value. Of one that is too long, the start is read, and it is never clean."""
    if not isinstance(body, bytes):
        text = body if isinstance(body, str) else to_json(as_json(body))
        body, content_type = text[: MAX_REPLY_BYTES + 1].encode(errors="replace"), "text/plain; charset=utf-8"
    results = list(map(check_text, _contents(body[:MAX_REPLY_BYTES], content_type or "")))
    for result in results:
        if rules := {found.rule for found in result.findings if _flags(found)}:
            return ReplyReading("flagged", tuple(sorted(rules)), result)
    is_whole = results and len(body) <= MAX_REPLY_BYTES
    is_cut_short = any(found.rule == UNREAD_CONTENT.id for result in results for found in result.findings)
    return ReplyReading("clean") if is_whole and not is_cut_short else UNREAD


def _flags(found: Finding) -> bool:
    if found.severity is Severity.HIGH and found.rule in _RULES_MADE_FOR_LISTINGS:
        return _AGENTS_BUSINESS.search(found.evidence) is not None
    return found.rule in TEXT_RULE_IDS and found.severity in (Severity.CRITICAL, Severity.HIGH)


def _contents(body: bytes, content_type: str) -> list[object]:
    """What an agent may make of the bytes. The seller writes the content type, so it cannot keep text unread."""
    header = Message()
    header["content-type"] = content_type.encode("ascii", "replace").decode()
    if _TEXT_TYPE.search(content_type.lower()):
        texts = [body.decode(json.detect_encoding(body), "replace")]
    else:
        text = body.decode("utf-8-sig", "replace")
        texts = [] if len(_NO_TEXT.findall(text)) > _MAX_SHARE_OF_NO_TEXT * len(text) else [text]
    if charset := header.get_content_charset():
        with suppress(LookupError, ValueError):
            texts.append(body.decode(charset, "replace"))
    return [content for text in dict.fromkeys(texts) for content in _parsed(text)]


def _parsed(text: str) -> list[object]:
    try:
        parsed = parse(text)
    except json.JSONDecodeError:
        return [text]
    # Parsing drops a doubled key's other value, which a model would still see in the text.
    return [parsed.value, text] if parsed.unread else [parsed.value]


def read_settlement(given: object, option: Option | None) -> Settlement:
    """Takes a PAYMENT-RESPONSE value, or the decoded object."""
    fields: Any = as_json(given)
    if isinstance(fields, str):
        with suppress(ValueError, RecursionError):
            fields = json.loads(fields if fields.startswith("{") else base64.b64decode(fields))
    if not isinstance(fields, dict) or not isinstance(fields.get("success"), bool):
        return Settlement()
    transaction = fields.get("transaction")
    is_id = isinstance(transaction, str) and _TRANSACTION_ID.fullmatch(transaction)
    usd = None
    if fields["success"] and option and option.token and option.scheme == "upto":
        amount = parse_amount(fields.get("amount"), option.network, option.asset)
        usd = None if amount is None else option.token.usd(min(amount, option.amount or amount))
    return Settlement(fields["success"], usd, transaction if is_id else None)
