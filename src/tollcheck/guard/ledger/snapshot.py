"""Reads what the ledger remembers about one payment. No question takes longer as the ledger grows."""

import math
import os
from decimal import Decimal
from typing import NamedTuple

from tollcheck.guard.cost import EXACT
from tollcheck.guard.decision.history import STRIKES_PER_FAILURE, Approval, Deliveries, History, Spent
from tollcheck.guard.ledger.charge import Charge
from tollcheck.guard.ledger.clock import DAY_SECONDS, MONTH_SECONDS
from tollcheck.guard.ledger.transaction import LedgerTransaction, this_process, total_until
from tollcheck.guard.policy import Policy

# Nothing tells whether a process on another machine has died, so its payments keep others waiting only this long.
IN_FLIGHT_SECONDS = 60
DELIVERED, UNREPORTED = 0, -1
_PINS_SHOWN = 3


class Scopes(NamedTuple):
    """The rows of `totals` that a payment counts in. Empty where it has none."""

    task: str
    guard: str

    @classmethod
    def of(cls, policy: Policy, guard_id: str, is_test: bool) -> "Scopes":
        kind = "test" if is_test else "real"
        has_own_budget = policy.budget_usd is not None and not policy.has_named_ledger
        return cls(
            f"{kind} task {policy.task}" if policy.task else "", f"{kind} guard {guard_id}" if has_own_budget else ""
        )

    @property
    def used(self) -> list[str]:
        return [scope for scope in self if scope]


class Channel(NamedTuple):
    id: str
    covered_usd: Decimal
    claimed_usd: Decimal


_SPENT = "SELECT " + ", ".join(
    [
        *(total_until("total_usd", moment) for moment in (None, "month_ago", "day_ago")),
        *(total_until("domain_total_usd", moment) for moment in (None, "day_ago")),
        *(f"coalesce((SELECT usd FROM ledger_totals WHERE scope = :{scope}), '0')" for scope in Scopes._fields),
    ]
)
_OF_SELLER = "ledger_payments WHERE first_domain = :first_domain AND is_test = :is_test"
_LATEST_DELIVERED, _LATEST_UNREPORTED = (
    f"(SELECT coalesce(max(id), 0) FROM {_OF_SELLER} AND strikes = {strikes})" for strikes in (DELIVERED, UNREPORTED)
)
_STRIKES = f"""
SELECT coalesce(sum(strikes), 0), max(ended_at), max(id), {_LATEST_DELIVERED}, {_LATEST_UNREPORTED}
FROM {_OF_SELLER} AND strikes IN (1, {STRIKES_PER_FAILURE}) AND id > {_LATEST_DELIVERED}"""
_IN_FLIGHT = """
SELECT id, process, method, is_test, counted_at, outcome FROM ledger_payments
WHERE first_domain = :first_domain AND process IS NOT NULL"""
_MAYBE_PAID = "SELECT 1 FROM ledger_payments WHERE request_digest = :digest AND maybe_paid_until > :now"
_PINS = "SELECT recipient FROM ledger_pins WHERE scope = :scope AND payments > 0"
_PRICES = "SELECT usd FROM ledger_prices WHERE scope = :scope AND paid_at > :since"
_APPROVALS = "SELECT id, usd, concerns FROM ledger_payments WHERE approval_key = :key AND approved_until > :now"
_CHANNELS = (
    "SELECT id, covered_usd, claimed_usd FROM ledger_channels WHERE network = :network AND recipient = :recipient"
)


def read_history(ledger: LedgerTransaction, policy: Policy, charge: Charge, scopes: Scopes) -> History:
    deliveries = _read_deliveries(ledger, charge)
    known_prices = ledger.run(_PRICES, {"scope": charge.price_scope, "since": ledger.now - MONTH_SECONDS}).fetchall()
    approvals = ledger.run(_APPROVALS, {"key": charge.approval_key, "now": ledger.now}).fetchall()
    return History(
        is_paused=ledger.is_paused,
        is_clock_behind=ledger.is_clock_behind,
        spent=read_spent(ledger, scopes, is_test=charge.is_test, domain=charge.domain),
        deliveries=deliveries,
        pinned_recipients=_read_pins(ledger, charge, by_domain=policy.pin_recipients is True),
        lowest_price_usd=min((Decimal(usd) for (usd,) in known_prices), default=None),
        is_maybe_paid=bool(ledger.run(_MAYBE_PAID, {"digest": charge.request_digest, "now": ledger.now}).fetchall()),
        approvals=[Approval(id, usd and Decimal(usd), frozenset(concerns.split())) for id, usd, concerns in approvals],
    )


def read_spent(ledger: LedgerTransaction, scopes: Scopes, *, is_test: bool, domain: str = "") -> Spent:
    moments = {"day_ago": ledger.now - DAY_SECONDS, "month_ago": ledger.now - MONTH_SECONDS}
    sums = ledger.run(_SPENT, {"is_test": is_test, "domain": domain, **moments, **scopes._asdict()}).fetchone()
    total, month_ago, day_ago, at_seller, at_seller_day_ago, on_task, by_guard = map(Decimal, sums)
    in_month, in_day = EXACT.subtract(total, month_ago), EXACT.subtract(total, day_ago)
    return Spent(total, in_month, in_day, EXACT.subtract(at_seller, at_seller_day_ago), on_task, by_guard)


def read_channels(ledger: LedgerTransaction, charge: Charge) -> list[Channel]:
    rows = ledger.run(_CHANNELS, {"network": charge.network, "recipient": charge.recipient})
    return [Channel(channel_id, Decimal(covered), Decimal(claimed)) for channel_id, covered, claimed in rows]


def maybe_paid_seconds(method: str) -> int:
    """How long a request whose reply was lost is not signed for again."""
    return 60 if method == "GET" else 600


def _read_pins(ledger: LedgerTransaction, charge: Charge, *, by_domain: bool) -> list[str]:
    scope = {"scope": charge.domain_scope if by_domain else charge.endpoint_scope}
    pinned = ledger.run(f"{_PINS} LIMIT {_PINS_SHOWN + 1}", scope).fetchall()
    for recipient in charge.selected_recipients if len(pinned) > _PINS_SHOWN else ():
        pinned += ledger.run(f"{_PINS} AND recipient = :recipient", scope | {"recipient": recipient}).fetchall()
    return [recipient for (recipient,) in pinned]


def _read_deliveries(ledger: LedgerTransaction, charge: Charge) -> Deliveries:
    seller = {"first_domain": charge.first_domain, "is_test": charge.is_test}
    in_flight = 0
    for row_id, process, method, is_test, counted_at, outcome in ledger.run(_IN_FLIGHT, seller).fetchall():
        if _has_ended(process):
            # It was killed while it waited, so the reply is lost, though not by the seller's fault.
            ledger.amend(row_id, process=None, maybe_paid_until=counted_at + maybe_paid_seconds(method))
        elif ledger.now - counted_at > DAY_SECONDS:
            ledger.amend(row_id, process=None)
        elif is_test == charge.is_test and outcome == "signed" and ledger.now - counted_at < IN_FLIGHT_SECONDS:
            in_flight += 1
    strikes, struck_at, struck_id, *others = ledger.run(_STRIKES, seller).fetchone()
    seconds = math.inf if struck_at is None else ledger.now - struck_at
    return Deliveries(charge.first_domain, strikes, seconds, max(others) > (struck_id or 0), in_flight)


def _has_ended(process: str) -> bool:
    number, _, machine = process.partition("@")
    if os.name != "posix" or machine != this_process().partition("@")[2]:
        return False
    try:
        os.kill(int(number), 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False
