"""Reads what the ledger remembers about one payment. No question takes longer as the ledger grows."""

import math
import os
from decimal import Decimal

from tollcheck.chains.dollars import EXACT
from tollcheck.guard.decision.history import STRIKES_PER_FAILURE, Approval, Deliveries, History, Spent
from tollcheck.guard.ledger.charge import Charge, Scopes
from tollcheck.guard.ledger.clock import DAY_SECONDS, MONTH_SECONDS
from tollcheck.guard.ledger.transaction import LedgerTransaction, this_process, total_until
from tollcheck.guard.policy import Policy

# Nothing tells whether a process on another machine has died, so its payments keep others waiting only this long.
IN_FLIGHT_SECONDS = 60
DELIVERED, UNREPORTED = 0, -1
_PINS_SHOWN = 3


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
_MAYBE_PAID = "SELECT 1 FROM ledger_payments WHERE request_digest = :request_digest AND maybe_paid_until > :now"
_PINS = "SELECT recipient FROM ledger_pins WHERE scope = :scope AND payments > 0"
_PRICES = "SELECT usd FROM ledger_prices WHERE scope = :price_scope AND paid_at > :month_ago"
_APPROVALS = """
SELECT id, usd, concerns FROM ledger_payments WHERE approval_key = :approval_key AND approved_until > :now"""
_CHANNELS = "SELECT covered_usd, claimed_usd FROM ledger_channels WHERE network = :network AND recipient = :recipient"


def read_history(ledger: LedgerTransaction, policy: Policy, charge: Charge) -> History:
    given = charge._asdict() | {"now": ledger.now, "month_ago": ledger.now - MONTH_SECONDS}
    in_flight = _count_in_flight(ledger, charge)
    strikes, struck_at, struck_id, *others = ledger.run(_STRIKES, given).fetchone()
    since_strike = math.inf if struck_at is None else ledger.now - struck_at
    approvals = ledger.run(_APPROVALS, given).fetchall()
    return History(
        is_paused=ledger.is_paused,
        is_clock_behind=ledger.is_clock_behind,
        spent=read_spent(ledger, charge.scopes, is_test=charge.is_test, domain=charge.domain),
        deliveries=Deliveries(charge.first_domain, strikes, since_strike, max(others) > (struck_id or 0), in_flight),
        pinned_recipients=_read_pins(ledger, charge, by_domain=policy.pin_recipients is True),
        lowest_price_usd=min((Decimal(usd) for (usd,) in ledger.run(_PRICES, given)), default=None),
        is_maybe_paid=bool(ledger.run(_MAYBE_PAID, given).fetchall()),
        approvals=[Approval(id, usd and Decimal(usd), frozenset(concerns.split())) for id, usd, concerns in approvals],
    )


def read_spent(ledger: LedgerTransaction, scopes: Scopes, *, is_test: bool, domain: str = "") -> Spent:
    moments = {"day_ago": ledger.now - DAY_SECONDS, "month_ago": ledger.now - MONTH_SECONDS}
    sums = ledger.run(_SPENT, {"is_test": is_test, "domain": domain, **moments, **scopes._asdict()}).fetchone()
    total, month_ago, day_ago, at_seller, at_seller_day_ago, on_task, by_guard = map(Decimal, sums)
    in_month, in_day = EXACT.subtract(total, month_ago), EXACT.subtract(total, day_ago)
    return Spent(total, in_month, in_day, EXACT.subtract(at_seller, at_seller_day_ago), on_task, by_guard)


def has_deposit_for(ledger: LedgerTransaction, charge: Charge) -> bool:
    """Whether some channel to its recipient has enough left of a deposit that was counted."""
    channels, price = ledger.run(_CHANNELS, charge._asdict()).fetchall(), charge.price_usd or 0
    return any(EXACT.add(Decimal(claimed), price) <= Decimal(covered) for covered, claimed in channels)


def covered_usd(ledger: LedgerTransaction, charge: Charge, channel_id: str) -> Decimal | None:
    """None for a channel that is new to this ledger."""
    found = ledger.run(f"{_CHANNELS} AND id = :id", charge._asdict() | {"id": channel_id}).fetchone()
    return Decimal(found[0]) if found else None


def maybe_paid_seconds(method: str) -> int:
    """How long a request whose reply was lost is not signed for again."""
    return 60 if method == "GET" else 600


def _read_pins(ledger: LedgerTransaction, charge: Charge, *, by_domain: bool) -> list[str]:
    scope = {"scope": charge.domain_scope if by_domain else charge.endpoint_scope}
    pinned = ledger.run(f"{_PINS} LIMIT {_PINS_SHOWN + 1}", scope).fetchall()
    for recipient in charge.selected_recipients if len(pinned) > _PINS_SHOWN else ():
        pinned += ledger.run(f"{_PINS} AND recipient = :recipient", scope | {"recipient": recipient}).fetchall()
    return [recipient for (recipient,) in pinned]


def _count_in_flight(ledger: LedgerTransaction, charge: Charge) -> int:
    """It also closes those whose outcome nobody will report."""
    in_flight, rows = 0, ledger.run(_IN_FLIGHT, charge._asdict()).fetchall()
    for row_id, process, method, is_test, counted_at, outcome in rows:
        if _has_ended(process):
            # It was killed while it waited, so the reply is lost, though not by the seller's fault.
            ledger.amend(row_id, process=None, maybe_paid_until=counted_at + maybe_paid_seconds(method))
        elif ledger.now - counted_at > DAY_SECONDS:
            ledger.amend(row_id, process=None)
        elif is_test == charge.is_test and outcome == "signed" and ledger.now - counted_at < IN_FLIGHT_SECONDS:
            in_flight += 1
    return in_flight


def _has_ended(process: str) -> bool:
    number, _, machine = process.partition("@")
    if os.name != "posix" or machine != this_process().partition("@")[2]:
        return False
    try:
        os.kill(int(number), 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False
