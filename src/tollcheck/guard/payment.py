"""One signature, from the 402 that asks for it to what it brought. Every way of paying goes through these steps."""

import asyncio
import inspect
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, NamedTuple, NoReturn, TypeVar

from tollcheck.guard.catalogs.finder import CatalogError, Finder
from tollcheck.guard.cost import EXACT, NOTHING, cost_usd
from tollcheck.guard.decision import (
    APPROVABLE_CODES,
    TOKEN_APPROVAL,
    Code,
    Objection,
    PaymentDecision,
    approval_objection,
    cost_objection,
    decide,
    priced,
    unjudged,
    with_new_recipient,
)
from tollcheck.guard.ledger.book import Book
from tollcheck.guard.ledger.booking import Booking
from tollcheck.guard.ledger.file import Ledger, LedgerError
from tollcheck.guard.log import host_of, log, log_decision
from tollcheck.guard.policy import Policy
from tollcheck.guard.replies import NO_REPLY, ReplyReading, read_settlement, screen_reply
from tollcheck.guard.selection import offered_as
from tollcheck.guard.signed.payload import Signature, hold_payload
from tollcheck.guard.signed.terms import Mismatch
from tollcheck.listing.options import as_python_signs
from tollcheck.listing.reader import read_listing
from tollcheck.listing.shapes import Option, RawItem
from tollcheck.listing.urls import site_of
from tollcheck.result import Decision
from tollcheck.rules.changes.live_402 import LIVE_RECIPIENT_CHANGED

_APPROVAL = "The approve callback"
_T = TypeVar("_T")


@dataclass(frozen=True, slots=True)
class Purse:
    """What all payments under one guard share."""

    policy: Policy
    ledger: Ledger
    catalog: Finder | None

    @classmethod
    def open(cls, policy: Policy) -> "Purse":
        purse = cls(policy, Ledger(policy.ledger), None if policy.catalog is None else Finder(policy.catalog))
        purse.ledger.prepare()
        return purse


class Redirects(NamedTuple):
    """How a request came to this 402."""

    first_url: str
    paid_usd: Decimal = NOTHING


class Payment:
    """`authorize` before signing, `hold` before sending, then `conclude`; or `cancel` if nothing was sent.

    No step raises: each leaves its answer in `decision`, and `enforce` turns a refusal into PaymentRefused.
    """

    def __init__(
        self,
        purse: Purse,
        terms: RawItem,
        url: str,
        redirects: Redirects | None = None,
        *,
        books: bool = True,
        shows_payload: bool = False,
    ) -> None:
        self.decision = unjudged("The payment was not judged.")
        self.is_signed_by_python_sdk = False
        """That SDK takes some v1 names for other chains than listings and other clients do."""
        self._purse = purse
        self._policy = purse.policy
        self._terms = terms
        self._url = url
        self._redirects = redirects or Redirects(url)
        self._books = books
        self._shows_payload = shows_payload
        self._is_observing = purse.policy.mode == "observe"
        self._selected: Sequence[Option] = ()
        self._cost_usd: Decimal | None = None
        self._booking: Booking | None = None
        self._has_new_recipient = False
        self._cause: Exception | None = None
        # A cancelled task gives the money back while its worker thread may still be about to book it.
        self._lock = threading.RLock()
        self._is_booked = self._is_over = False

    def authorize(self, selected: Mapping[str, Any] | None) -> None:
        if self.judge(selected, can_ask=self._policy.approve is not None):
            self.answer(self._ask())

    async def authorize_async(self, selected: Mapping[str, Any] | None) -> None:
        # A slow database or a huge 402 must not stall the agent's other tasks.
        if await asyncio.to_thread(self.judge, selected, can_ask=self._policy.approve is not None):
            answer = self._ask()
            if inspect.isawaitable(answer):
                with self._refusing_on_error(_APPROVAL):
                    answer = await answer
            await self.in_ledger(self.answer, answer)

    async def in_ledger(self, step: Callable[..., _T], *arguments: object) -> _T:
        """Runs a short step that writes to the ledger. Only one on disk is worth a trip off the event loop."""
        return await asyncio.to_thread(step, *arguments) if self._purse.ledger.path else step(*arguments)

    def judge(self, selected: Mapping[str, Any] | None, *, can_ask: bool) -> bool:
        """Decides and books, or else gives True and waits for `answer`.

        With no `selected`, every option must pass.
        """
        with self._refusing_on_error():
            self._decide(selected)
            self._recall()
        # Money is booked only after the answer, so that no other payment is refused for one that a person declines.
        if can_ask and self.decision.code in APPROVABLE_CODES and not self._is_observing:
            return True
        self._book_or_refuse()
        return False

    def answer(self, answer: object) -> None:
        decision = self.decision
        # Only True: a coroutine that nobody awaited, or the string "no", is truthy too.
        if decision.code in APPROVABLE_CODES and answer is True:
            self.decision = replace(decision, code=Code.APPROVED, reason=f"{decision.reason} It was approved.")
        elif decision.code in APPROVABLE_CODES:
            self.decision = replace(decision, reason=f"{decision.reason} It was not approved.")
        self._book_or_refuse()

    def hold(self, payload: dict[str, Any]) -> None:
        """Holds what was really signed to what was judged, and to the limits again: the signer sizes a deposit."""
        with self._lock:
            if not self._is_booked:
                self.refuse((Code.ERROR, "The payment was not booked."))
                return
            with self._refusing_on_error():
                try:
                    objection = self._objection_to(hold_payload(self._selected, payload))
                except Mismatch as term:
                    objection = Code.SIGNED_MISMATCH, f"The {term} that was signed is not the one that was judged."
                self._overturn(objection)
            if not self.decision.pay:
                self._refuse()
            elif self._shows_payload:
                log_decision(self.decision, self._url)

    def cancel(self) -> None:
        """Nothing was sent, so the money is given back."""
        with self._lock:
            if self._booking and self._is_booked:
                self._note(self._booking.give_back, state="dropped")
            self._is_booked, self._is_over = False, True

    def conclude(
        self, status: int | None, settlement: object = None, body: object = None, content_type: str | None = None
    ) -> ReplyReading:
        """`status` is None where no reply came, and `body` where it cannot be read. A later call replaces this one."""
        reading = NO_REPLY if status is None else screen_reply(self._policy, self._url, body, content_type)
        settled, usd, transaction_id = read_settlement(settlement, self._selected[0] if self._selected else None)
        if self._booking and self._is_booked:
            outcome = {"status": status, "reply": reading.state, "reply_rules": " ".join(reading.rules) or None}
            self._note(self._booking.amend, **outcome, settled=settled, settled_usd=usd, transaction_id=transaction_id)
        return reading

    def redirects_after(self) -> Redirects:
        """For a 402 that this payment's reply redirected to."""
        return self._redirects._replace(paid_usd=EXACT.add(self._redirects.paid_usd, self._cost_usd or NOTHING))

    def refuse(self, objection: Objection) -> None:
        self._overturn(objection)
        self._refuse()

    def refuse_if_hopeless(self) -> bool:
        """For when the SDK failed before it selected an option: refuses if no option would have passed here either.

        The SDK's own limits come first. Their errors must not disguise a refusal, and may quote a poisoned 402.
        """
        is_hopeless = True
        with self._refusing_on_error():
            options = read_listing(self._terms, url=self._url).options
            self._decide(options[0].given if options else {})
            paid = self._redirects.paid_usd
            is_too_dear = all(cost_objection(cost_usd([option]), self._policy, paid) for option in options)
            is_hopeless = self.decision.result.decision is not Decision.SAFE or is_too_dear
        if is_hopeless:
            self._refuse()
        return is_hopeless

    def enforce(self) -> None:
        if not self.decision.pay:
            raise_refusal(self.decision, self._cause)

    def _decide(self, selected: Mapping[str, Any] | None) -> None:
        # Otherwise the URL that the 402 claims would be judged in its place.
        if site_of(self._url) is None:
            self._overturn((Code.ERROR, "The URL is not a whole one, such as https://api.example.com/forecast."))
            return
        live = read_listing(self._terms, url=self._url)
        options = live.options if selected is None else offered_as(live, selected)
        self._selected = list(map(as_python_signs, options)) if self.is_signed_by_python_sdk else options
        self._cost_usd = cost_usd(self._selected)
        first_url, paid_usd = self._redirects
        self._booking = Booking(self._policy, self._url, first_url, self._selected, shows_payload=self._shows_payload)
        matches = self._purse.catalog.matching(self._url) if self._purse.catalog else ()
        self.decision = decide(live, self._selected, matches, self._policy, paid_usd)

    def _recall(self) -> None:
        """Before anybody is asked: a new recipient is one more thing to approve, and a spent budget makes it vain."""
        code = self.decision.code
        if self._booking and (code in APPROVABLE_CODES or (code is Code.SAFE and self._policy.pin_recipients)):
            with self._purse.ledger.transaction("read") as book:
                self._check_recipient(book, self._booking)
                if self.decision.code in APPROVABLE_CODES:
                    self._overturn(self._booking.failure_to_deliver(book) or self._booking.overrun(book))

    def _check_recipient(self, book: Book, booking: Booking) -> None:
        site = site_of(self._url)
        is_accepted = LIVE_RECIPIENT_CHANGED.id in self._policy.accepted_at(site and site.host)
        if not self._has_new_recipient and not is_accepted and booking.has_new_recipient(book):
            self._has_new_recipient = True
            self.decision = with_new_recipient(self.decision, self._selected[0])

    def _book_or_refuse(self) -> None:
        with self._lock:
            if self._is_over:
                self._overturn((Code.ERROR, "The payment was cancelled."))
            elif self._booking and (self.decision.pay or self._is_observing):
                with self._refusing_on_error():
                    self._book(self._booking)
            if not self.decision.pay:
                self._refuse()
            elif not self._shows_payload:
                log_decision(self.decision, self._url)

    def _book(self, booking: Booking) -> None:
        """Whatever `_recall` found, other payments may have come first since."""
        with self._purse.ledger.transaction("book" if self._books else "read") as book:
            if self.decision.pay:
                self._check_recipient(book, booking)
                self._overturn(booking.failure_to_deliver(book))
            too_dear = cost_objection(self._cost_usd, self._policy, self._redirects.paid_usd) or booking.overrun(book)
            if too_dear:
                self._overturn(too_dear)
            elif self._is_observing and not self.decision.pay:
                reason = f'{self.decision.reason} It is paid all the same, since mode is "observe".'
                self.decision = replace(self.decision, reason=reason, observed=True)
            if not (self.decision.pay and self._books):
                return
            booking.take(book, self.decision)
        self._is_booked = True

    def _objection_to(self, signature: Signature) -> Objection | None:
        assert self._booking
        if not signature.is_read:
            log.debug("the payload for host=%s is of a form that the guard cannot read", host_of(self._url))
        if signature.approves_more:
            if self._policy.approvals == "refuse" and not self._is_observing:
                return TOKEN_APPROVAL
            if not self.decision.may_approve_token:
                log.warning("approving host=%s: the token is approved for more than the payment", host_of(self._url))
            with self._purse.ledger.transaction("note") as book:
                self._booking.amend(book, approved_token=True)
        if voucher := signature.voucher:
            judged, self._cost_usd = self._cost_usd or NOTHING, max(voucher.deposit_usd, voucher.price_usd)
            self.decision = replace(self.decision, result=priced(self.decision.result, self._cost_usd))
            objection = cost_objection(self._cost_usd, self._policy, self._redirects.paid_usd)
            if self._cost_usd > judged and not self._is_observing:
                objection = objection or approval_objection(self._cost_usd, self._policy)
            with self._purse.ledger.transaction("book") as book:
                return objection or self._booking.take_voucher(book, voucher)
        return None

    def _ask(self) -> object:
        """The callback's answer, which may be awaitable."""
        with self._refusing_on_error(_APPROVAL):
            return self._policy.approve and self._policy.approve(self.decision.result)
        return None

    def _overturn(self, objection: Objection | None) -> None:
        if objection:
            self.decision = PaymentDecision(*objection, self.decision.result)

    def _refuse(self) -> None:
        with self._lock:
            log_decision(self.decision, self._url)
            # Nobody can read a ledger in memory, and one that has just failed is not waited for again.
            is_kept = self._purse.ledger.path and self._books and not isinstance(self._cause, LedgerError)
            if self._booking and not self._is_over and (self._is_booked or is_kept):
                self._note(self._booking.refuse, decision=self.decision)
            self._is_booked, self._is_over = False, True

    def _note(self, write: Callable[..., None], **values: object) -> None:
        """If it fails, money stays counted or an outcome unknown. Neither is a reason to stop the agent."""
        try:
            with self._purse.ledger.transaction("note") as book:
                write(book, **values)
        except LedgerError as error:
            log.warning("%s", error)

    @contextmanager
    def _refusing_on_error(self, part: str = "The guard") -> Iterator[None]:
        try:
            yield
        except Exception as error:
            # Any other error's message may quote the 402, so it is left to `__cause__`.
            reason = f"{part} failed with {type(error).__name__}."
            if isinstance(error, CatalogError | LedgerError):
                reason = f"{str(error)[:1].upper()}{str(error)[1:].removesuffix('.')}."
            result = priced(replace(self.decision.result, endpoint_url=self._url), self._cost_usd)
            self.decision, self._cause = PaymentDecision(Code.ERROR, reason, result), error


def raise_refusal(decision: PaymentDecision, cause: Exception | None = None) -> NoReturn:
    # Imported late, because it loads the x402 SDK where that is installed.
    from tollcheck.guard.refusal import PaymentRefused

    raise PaymentRefused(decision.code.value, decision.reason, decision.result) from cause
