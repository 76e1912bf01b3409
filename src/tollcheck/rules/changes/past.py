"""Rules on how a listing departs from its own past."""

from collections.abc import Sequence
from datetime import timedelta

from tollcheck.listing.severity import Severity
from tollcheck.listing.shapes import Flaw
from tollcheck.messages.escaping import quoted
from tollcheck.rules.rule import History, HistoryRule

RECIPIENT_WATCH = timedelta(days=14)


def gained_recipients(before: Sequence[Sequence[str]], after: Sequence[Sequence[str]]) -> set[str]:
    """Both hold (network, address). A known address counts only on a network that paid another."""
    pairs = set(map(tuple, before))
    networks, addresses = {network for network, _ in pairs}, {address for _, address in pairs}
    return {
        address
        for network, address in after
        if (network, address) not in pairs and (network in networks or address not in addresses)
    }


def _recent_recipients(history: History) -> list[Flaw]:
    if history.recipient_changed_at is None:
        return []
    day, new = history.recipient_changed_at[:10], set(history.new_recipients)
    return [
        Flaw(option.pointer_to("payTo"), f"{quoted(option.pay_to)} is new; the recipients last changed on {day}")
        for option in history.listing.options
        if option.recipient in new
    ] or [Flaw("", f"a new recipient was listed on {day}, and has been taken out since")]


RECIPIENT_RECENTLY_CHANGED = HistoryRule(
    id="recipient-recently-changed",
    name="Recipient recently changed",
    phrase="a recipient that changed in the last 14 days",
    severity=Severity.MEDIUM,
    fires_on="The listing gained a new payTo within the last 14 days.",
    risk="A hijacker can update the listing with a single payment, after which it would match the live 402.",
    remedy="If you made the change, the finding ends by itself after 14 days. If not, secure the endpoint now.",
    example="Yesterday's listing paid 0x1111…, and today's pays 0x2222….",
    check=_recent_recipients,
    stops_payment=True,
)
