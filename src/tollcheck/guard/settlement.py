"""What a payment brought, and the seller's word on its settlement."""

import base64
import json
import re
from contextlib import suppress
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from tollcheck.guard.given import as_json
from tollcheck.listing.options import parse_amount
from tollcheck.listing.shapes import Option

ReplyState = Literal["clean", "flagged", "unread", "none"]

_GATEWAY_STATUSES = (502, 504, 524)
_TRANSACTION_ID = re.compile(r"[\w:./=+@-]{1,200}", re.ASCII)
_LACK_OF_FUNDS = re.compile(r"(?:insufficient|not enough)[\W_]{1,3}(?:\w{1,8} )?(?:funds|balance)", re.IGNORECASE)


class Outcome(NamedTuple):
    status: int | None
    """None where no reply came."""
    settlement: object = None
    """A PAYMENT-RESPONSE value, or the decoded object."""
    reply: ReplyState = "unread"
    reply_rules: tuple[str, ...] = ()
    is_cut_off: bool = False
    lacks_funds: bool = False
    leads_on: bool = False
    """The same call goes on to another payment."""

    @property
    def is_lost(self) -> bool:
        """The seller may have taken the money and done the work, though the buyer has nothing to show for it."""
        return self.status is None or self.is_cut_off or self.status in _GATEWAY_STATUSES

    @property
    def is_delivered(self) -> bool:
        return not self.is_lost and 200 <= (self.status or 0) < 300 and self.reply != "flagged"

    @property
    def is_turned_down(self) -> bool:
        """As an honest seller answers the buyer's own mistake."""
        is_short = self.lacks_funds or lacks_funds(str(_fields_of(self.settlement).get("errorReason")))
        is_buyers_fault = is_short if self.status == 402 else 400 <= (self.status or 0) < 500
        return is_buyers_fault and self.reply != "flagged"


class Settlement(NamedTuple):
    settled: bool | None = None
    usd: Decimal | None = None
    transaction_id: str | None = None


def lacks_funds(text: str) -> bool:
    """Whether a 402 says that the wallet holds too little."""
    return _LACK_OF_FUNDS.search(text) is not None


def read_settlement(given: object, option: Option | None) -> Settlement:
    fields = _fields_of(given)
    if not isinstance(fields.get("success"), bool):
        return Settlement()
    transaction = fields.get("transaction")
    is_id = isinstance(transaction, str) and _TRANSACTION_ID.fullmatch(transaction)
    usd = None
    if fields["success"] and option and option.token and option.scheme == "upto":
        amount = parse_amount(fields.get("amount"), option.network, option.asset)
        usd = None if amount is None else option.token.usd(min(amount, option.amount or amount))
    return Settlement(fields["success"], usd, transaction if is_id else None)


def _fields_of(settlement: object) -> dict[str, Any]:
    fields = as_json(settlement)
    if isinstance(fields, str):
        with suppress(ValueError, RecursionError):
            fields = json.loads(fields if fields.startswith("{") else base64.b64decode(fields))
    return fields if isinstance(fields, dict) else {}
