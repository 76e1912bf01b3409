"""Reads what the ledger remembers about one payment. No question takes longer as the ledger grows."""

import math
import os
from decimal import Decimal
from typing import Any, NamedTuple

from sqlalchemy import bindparam, func, select

from tollcheck.guard.cost import EXACT
from tollcheck.guard.decision.history import STRIKES_PER_FAILURE, Approval, Deliveries, History, Spent
from tollcheck.guard.ledger.charge import Charge
from tollcheck.guard.ledger.tables import channels, payments, pins, prices, totals
from tollcheck.guard.ledger.transaction import LedgerTransaction, this_process, total_until
from tollcheck.guard.policy import Policy

DAY_SECONDS = 24 * 60 * 60
MONTH_SECONDS = 30 * DAY_SECONDS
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


def _total_of(scope: str) -> Any:
    return func.coalesce(select(totals.c.usd).where(totals.c.scope == bindparam(scope)).scalar_subquery(), "0")


_SPENT = select(
    *(total_until("total_usd", moment) for moment in (None, "month_ago", "day_ago")),
    *(total_until("domain_total_usd", moment) for moment in (None, "day_ago")),
    _total_of("task"),
    _total_of("guard"),
)


def _latest_with(strikes: int) -> Any:
    rows = payments.alias()
    of_seller = (rows.c.first_domain == bindparam("first_domain")) & (rows.c.is_test == bindparam("is_test"))
    return select(func.coalesce(func.max(rows.c.id), 0)).where(of_seller, rows.c.strikes == strikes).scalar_subquery()


_of_seller = payments.c.first_domain == bindparam("first_domain")
_STRIKES = select(
    func.coalesce(func.sum(payments.c.strikes), 0),
    func.max(payments.c.ended_at),
    func.max(payments.c.id),
    _latest_with(DELIVERED),
    _latest_with(UNREPORTED),
).where(
    _of_seller,
    payments.c.is_test == bindparam("is_test"),
    (payments.c.strikes == 1) | (payments.c.strikes == STRIKES_PER_FAILURE),
    payments.c.id > _latest_with(DELIVERED),
)
_IN_FLIGHT = select(
    *(payments.c[name] for name in ("id", "process", "method", "is_test", "counted_at", "outcome"))
).where(_of_seller, payments.c.process.is_not(None))
_MAYBE_PAID = select(func.max(payments.c.maybe_paid_until)).where(
    payments.c.request_digest == bindparam("digest"), payments.c.maybe_paid_until.is_not(None)
)
_pinned = select(pins.c.recipient).where(pins.c.scope == bindparam("scope"), pins.c.payments > 0)
_SOME_PINS = _pinned.limit(_PINS_SHOWN + 1)
_THESE_PINS = _pinned.where(pins.c.recipient.in_(bindparam("recipients", expanding=True)))
_PRICES = select(prices.c.usd).where(prices.c.scope == bindparam("scope"), prices.c.paid_at > bindparam("since"))
_APPROVALS = select(payments.c.id, payments.c.usd, payments.c.concerns).where(
    payments.c.approval_key == bindparam("key"),
    payments.c.approved_until.is_not(None),
    payments.c.approved_until > bindparam("now"),
)
_CHANNELS = select(channels.c.id, channels.c.covered_usd, channels.c.claimed_usd).where(
    channels.c.network == bindparam("network"), channels.c.recipient == bindparam("recipient")
)


def read_history(ledger: LedgerTransaction, policy: Policy, charge: Charge, scopes: Scopes) -> History:
    run = ledger.connection.execute
    deliveries = _read_deliveries(ledger, charge)
    known_prices = run(_PRICES, {"scope": charge.price_scope, "since": ledger.now - MONTH_SECONDS}).scalars()
    approvals = run(_APPROVALS, {"key": charge.approval_key, "now": ledger.now})
    return History(
        is_paused=ledger.is_paused,
        is_clock_behind=ledger.is_clock_behind,
        spent=read_spent(ledger, scopes, is_test=charge.is_test, domain=charge.domain),
        deliveries=deliveries,
        pinned_recipients=_read_pins(ledger, charge, by_domain=policy.pin_recipients is True),
        lowest_price_usd=min(map(Decimal, known_prices), default=None),
        is_maybe_paid=(run(_MAYBE_PAID, {"digest": charge.request_digest}).scalar() or 0) > ledger.now,
        approvals=[Approval(id, usd and Decimal(usd), frozenset(concerns.split())) for id, usd, concerns in approvals],
    )


def read_spent(ledger: LedgerTransaction, scopes: Scopes, *, is_test: bool, domain: str = "") -> Spent:
    moments = {"day_ago": ledger.now - DAY_SECONDS, "month_ago": ledger.now - MONTH_SECONDS}
    sums = ledger.connection.execute(
        _SPENT, {"is_test": is_test, "domain": domain, **moments, **scopes._asdict()}
    ).one()
    total, month_ago, day_ago, at_seller, at_seller_day_ago, on_task, by_guard = map(Decimal, sums)
    in_month, in_day = EXACT.subtract(total, month_ago), EXACT.subtract(total, day_ago)
    return Spent(total, in_month, in_day, EXACT.subtract(at_seller, at_seller_day_ago), on_task, by_guard)


def read_channels(ledger: LedgerTransaction, charge: Charge) -> list[Channel]:
    rows = ledger.connection.execute(_CHANNELS, {"network": charge.network, "recipient": charge.recipient})
    return [Channel(channel_id, Decimal(covered), Decimal(claimed)) for channel_id, covered, claimed in rows]


def maybe_paid_seconds(method: str) -> int:
    """How long a request whose reply was lost is not signed for again."""
    return 60 if method == "GET" else 600


def _read_pins(ledger: LedgerTransaction, charge: Charge, *, by_domain: bool) -> list[str]:
    scope = {"scope": charge.domain_scope if by_domain else charge.endpoint_scope}
    pinned = list(ledger.connection.scalars(_SOME_PINS, scope))
    if len(pinned) > _PINS_SHOWN:
        pinned += ledger.connection.scalars(_THESE_PINS, scope | {"recipients": charge.selected_recipients})
    return pinned


def _read_deliveries(ledger: LedgerTransaction, charge: Charge) -> Deliveries:
    seller = {"first_domain": charge.first_domain, "is_test": charge.is_test}
    in_flight = 0
    for row in ledger.connection.execute(_IN_FLIGHT, seller).all():
        if _has_ended(row.process):
            # It was killed while it waited, so the reply is lost, though not by the seller's fault.
            until = row.counted_at + maybe_paid_seconds(row.method)
            ledger.amend(row.id, process=None, maybe_paid_until=until)
        elif ledger.now - row.counted_at > DAY_SECONDS:
            ledger.amend(row.id, process=None)
        elif row.is_test == charge.is_test and row.outcome == "signed":
            in_flight += ledger.now - row.counted_at < IN_FLIGHT_SECONDS
    strikes, struck_at, struck_id, *others = ledger.connection.execute(_STRIKES, seller).one()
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
