"""One payment's row, and the limits that depend on the rows before it."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from tollcheck.chains.tokens import format_usd
from tollcheck.guard.cost import DEPOSIT_SCHEME, EXACT, NOTHING, cost_usd
from tollcheck.guard.decision import Code, Objection, PaymentDecision
from tollcheck.guard.given import without_secrets
from tollcheck.guard.ledger.book import Book, Channel, Charge
from tollcheck.guard.policy import Policy
from tollcheck.guard.signed.terms import Voucher
from tollcheck.listing.shapes import Option
from tollcheck.listing.urls import site_of
from tollcheck.messages.escaping import visible
from tollcheck.net.hosts import registrable_domain

DAY_SECONDS = 24 * 60 * 60
_MAX_URL_CHARS = 2048
_MAX_TERM_CHARS = 200
_TOOL_NAME = re.compile(r"#[\w.-]{1,128}\Z")


class Budget(NamedTuple):
    limit_usd: Decimal
    seconds: int | None
    is_per_seller: bool
    name: str


def budgets_of(policy: Policy) -> list[Budget]:
    budgets = (
        (policy.budget_usd, None, False, "budget"),
        (policy.daily_usd, DAY_SECONDS, False, "budget for any 24 hours (daily_usd)"),
        (policy.monthly_usd, 30 * DAY_SECONDS, False, "budget for any 30 days (monthly_usd)"),
        (policy.host_daily_usd, DAY_SECONDS, True, "budget for one seller in 24 hours (host_daily_usd)"),
    )
    return [Budget(limit, seconds, is_own, name) for limit, seconds, is_own, name in budgets if limit is not None]


class Booking:
    """Each method works within the caller's transaction, so a limit is checked and taken in one step."""

    def __init__(self, policy: Policy, url: str, first_url: str, options: Sequence[Option], *, shows_payload: bool):
        self._policy = policy
        self._charge = _charge_for(url, first_url, options)
        # Only a payload can tell a voucher from a new deposit.
        is_batch = shows_payload and all(option.scheme == DEPOSIT_SCHEME for option in options)
        self._voucher_usd = options[0].price_usd if options and is_batch else None
        self._counted_usd = NOTHING
        self.number: int | None = None

    def failure_to_deliver(self, book: Book) -> Objection | None:
        count = self._policy.max_undelivered
        last_at = None if count is None else book.undelivered_at(self._charge.first_domain, count)
        if last_at is None or book.now - last_at >= DAY_SECONDS:
            return None
        payments = "payment" if count == 1 else f"{count} payments"
        return Code.UNDELIVERED, f"The last {payments} to this seller brought no usable reply, so it waits 24 hours."

    def has_new_recipient(self, book: Book) -> bool:
        return self._policy.pin_recipients and book.has_new_payee(self._charge)

    def overrun(self, book: Book) -> Objection | None:
        return self._overrun(book, self._expected_usd(book), self._charge.usd)

    def take(self, book: Book, decision: PaymentDecision) -> None:
        self._counted_usd = self._expected_usd(book)
        reason = None if decision.code is Code.SAFE else decision.reason
        self.number = book.add(self._charge, "signed", decision.code, reason, self._counted_usd)

    def take_voucher(self, book: Book, voucher: Voucher) -> Objection | None:
        """Counts what the voucher and its deposit newly put at stake, in place of what was expected."""
        known = (one.covered_usd for one in book.channels(self._charge) if one.id == voucher.channel_id)
        # Of a channel that was funded before this ledger, only the calls from here on are counted.
        before = next(known, max(EXACT.subtract(voucher.claim_usd, voucher.price_usd), NOTHING))
        covered = max(EXACT.add(before, voucher.deposit_usd), voucher.claim_usd)
        at_stake = EXACT.subtract(covered, before)
        if objection := self._overrun(book, EXACT.subtract(at_stake, self._counted_usd), at_stake):
            return objection
        book.save_channel(self._charge, Channel(voucher.channel_id, covered, voucher.claim_usd))
        self.amend(book, usd=max(at_stake, voucher.price_usd))
        self._recount(book, at_stake)
        return None

    def refuse(self, book: Book, decision: PaymentDecision) -> None:
        if self.number is None:
            book.add(self._charge, "refused", decision.code, decision.reason)
        else:
            self.give_back(book, state="refused", code=decision.code, reason=decision.reason)

    def give_back(self, book: Book, **columns: object) -> None:
        self.amend(book, **columns)
        book.count_payees(self._charge, -1)
        self._recount(book, NOTHING)

    def amend(self, book: Book, **columns: object) -> None:
        book.amend(self.number or 0, **columns)

    def _recount(self, book: Book, usd: Decimal) -> None:
        self._counted_usd = usd
        book.recount(self.number or 0, usd)

    def _expected_usd(self, book: Book) -> Decimal:
        price = self._voucher_usd
        channels = () if price is None else book.channels(self._charge)
        has_deposit = any(EXACT.add(one.claimed_usd, price or 0) <= one.covered_usd for one in channels)
        return NOTHING if has_deposit else self._charge.usd or NOTHING

    def _overrun(self, book: Book, more_usd: Decimal, asked_usd: Decimal | None) -> Objection | None:
        for limit, seconds, is_per_seller, name in budgets_of(self._policy) if more_usd > 0 else ():
            spent = book.spent_usd(seconds, self._charge.domain if is_per_seller else None)
            if EXACT.add(spent, more_usd) > limit:
                asked, whole = format_usd(asked_usd or more_usd), format_usd(limit)
                return Code.OVER_BUDGET, f"It would sign for ${asked}, more than is left of the ${whole} {name}."
        return None


def _charge_for(url: str, first_url: str, options: Sequence[Option]) -> Charge:
    dearest = max(options, key=lambda option: cost_usd([option]) or 0, default=None)
    terms = (dearest.scheme, dearest.network.id, dearest.asset, dearest.recipient) if dearest else (None,) * 4
    scheme, network, asset, recipient = (term and visible(term, _MAX_TERM_CHARS) for term in terms)
    payees = frozenset(visible(option.recipient or "", _MAX_TERM_CHARS) for option in options)
    tool = _TOOL_NAME.search(url)
    shown = visible(without_secrets(url) + (tool[0] if tool else ""), _MAX_URL_CHARS)
    return Charge(shown, _domain(url), _domain(first_url), scheme, network, asset, recipient, cost_usd(options), payees)


def _domain(url: str) -> str:
    site = site_of(url)
    return visible(registrable_domain(site.host)) if site else ""
