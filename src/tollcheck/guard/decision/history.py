"""What the ledger remembers that bears on one payment, and the objections that follow from it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import NamedTuple

from tollcheck.chains.dollars import NOTHING, PRICE_JUMP_FACTOR, in_dollars, jumped
from tollcheck.chains.tokens import format_usd
from tollcheck.guard.decision.objections import Code, Objection
from tollcheck.guard.decision.terms import Assessment
from tollcheck.guard.policy import Policy
from tollcheck.listing.severity import Severity
from tollcheck.listing.shapes import Flaw
from tollcheck.messages.escaping import quoted
from tollcheck.rules.changes.live_402 import LIVE_PRICE_JUMP, LIVE_RECIPIENT_CHANGED

# An undelivered payment is five strikes, so that one which the seller turned down can count a fifth.
STRIKES_PER_FAILURE = 5
_FIRST_LOCKOUT_SECONDS = 15 * 60
_LONGEST_LOCKOUT_SECONDS = 24 * 60 * 60
_LOCKOUT_GROWTH = 4

PAUSED = Objection(Code.PAUSED, "Payments are paused.", remedy="To go on, run: tollcheck resume")


class Spent(NamedTuple):
    """On test networks or on real ones, whichever the payment is for."""

    in_all: Decimal = NOTHING
    in_month: Decimal = NOTHING
    in_day: Decimal = NOTHING
    at_seller_in_day: Decimal = NOTHING
    on_task: Decimal = NOTHING
    by_guard: Decimal = NOTHING


class Deliveries(NamedTuple):
    """Of the registrable domain first requested."""

    domain: str = ""
    strikes: int = 0
    """Since its last delivery."""
    seconds_since_strike: float = math.inf
    is_trusted: bool = True
    """It has been paid, and its latest payment was not undelivered."""
    in_flight: int = 0


class Approval(NamedTuple):
    """A person's yes to a refused payment with the same URL and recipient."""

    id: int
    usd: Decimal | None
    concerns: frozenset[str]

    def covers(self, usd: Decimal | None) -> bool:
        # Two sums that cannot be priced are the same only if their amounts are, which the ledger matches on.
        return usd == self.usd or (usd is not None and self.usd is not None and usd <= self.usd)


@dataclass(frozen=True, slots=True)
class History:
    """The default is that of an empty ledger."""

    is_paused: bool = False
    is_clock_behind: bool = False
    spent: Spent = field(default_factory=Spent)
    deliveries: Deliveries = field(default_factory=Deliveries)
    pinned_recipients: Sequence[str] = ()
    """A few of them, and always those that the payment is for."""
    lowest_price_usd: Decimal | None = None
    is_maybe_paid: bool = False
    approvals: Sequence[Approval] = ()
    at_stake_usd: Decimal | None = None
    """For a deposit's channel, where that is not the payment's cost."""


def history_objections(policy: Policy, assessment: Assessment, history: History) -> Iterator[Objection]:
    if history.is_paused:
        yield PAUSED
    if seconds := _lockout_seconds_left(policy, history.deliveries):
        reason = f"The last payments to this seller brought no usable reply, so it waits {math.ceil(seconds / 60)} min."
        yield Objection(Code.UNDELIVERED, reason, remedy=forgetting(history.deliveries))
    if history.is_maybe_paid:
        yield Objection(
            Code.MAYBE_PAID, "The same request was just paid for and its reply was lost, so this may pay twice."
        )
    if policy.pin_recipients:
        yield from _new_recipient(assessment, history.pinned_recipients)
        yield from _price_jump(assessment, history.lowest_price_usd)


def counted_usd(assessment: Assessment, history: History) -> Decimal:
    """What the payment adds to the budgets. A voucher on a deposit that was counted adds nothing."""
    return (assessment.cost_usd or NOTHING) if history.at_stake_usd is None else history.at_stake_usd


def forgetting(deliveries: Deliveries) -> str:
    return f"To pay it now, run: tollcheck forget {deliveries.domain}"


def must_wait(policy: Policy, deliveries: Deliveries) -> bool:
    """Whether as many payments are in flight as could still fail."""
    if policy.max_undelivered is None or policy.mode == "observe" or deliveries.is_trusted:
        return False
    return deliveries.in_flight >= max(1, policy.max_undelivered - deliveries.strikes // STRIKES_PER_FAILURE)


def _lockout_seconds_left(policy: Policy, deliveries: Deliveries) -> float:
    if policy.max_undelivered is None:
        return 0
    further = deliveries.strikes // STRIKES_PER_FAILURE - policy.max_undelivered
    if further < 0:
        return 0
    lockout: int = min(_FIRST_LOCKOUT_SECONDS * _LOCKOUT_GROWTH ** min(further, 10), _LONGEST_LOCKOUT_SECONDS)
    return max(lockout - deliveries.seconds_since_strike, 0)


def _new_recipient(assessment: Assessment, pinned: Sequence[str]) -> Iterator[Objection]:
    new = next((option for option in assessment.selected if option.recipient not in pinned), None)
    if pinned and new and LIVE_RECIPIENT_CHANGED.id not in assessment.accepted_rules:
        found = LIVE_RECIPIENT_CHANGED.finding(Flaw(new.pointer_to("payTo"), f"{quoted(new.pay_to)} is new"))
        detail = f"the recipient was {' or '.join(map(quoted, pinned[:3]))}, and is now {quoted(new.pay_to)}"
        yield Objection(Code.REVIEW, "This seller was paid at another address before (pin_recipients).", detail, found)


def _price_jump(assessment: Assessment, lowest: Decimal | None) -> Iterator[Objection]:
    option = max(assessment.selected, key=lambda option: option.price_usd or 0, default=None)
    if not (lowest and option and option.price_usd) or LIVE_PRICE_JUMP.id in assessment.accepted_rules:
        return
    if jumped(lowest, option.price_usd):
        detail = f"the price was ${format_usd(lowest)}, and is now ${format_usd(option.price_usd)}"
        found = replace(LIVE_PRICE_JUMP.finding(Flaw(option.amount_pointer, detail)), severity=Severity.HIGH)
        reason = f"It costs over {PRICE_JUMP_FACTOR} times the {in_dollars(lowest)} that the same request cost before."
        yield Objection(Code.REVIEW, reason, detail, found)
