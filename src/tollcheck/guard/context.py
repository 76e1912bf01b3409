"""What all requests and payments under one guard share, and how any of them is refused."""

import shlex
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from tollcheck.guard.catalog import CatalogClient
from tollcheck.guard.decision import Code, Objection, PaymentDecision, refusal, unjudged
from tollcheck.guard.ledger.charge import Charge, charge_for, domain_of
from tollcheck.guard.ledger.store import Ledger, warning_on_failure
from tollcheck.guard.log import log_decision
from tollcheck.guard.outgoing.body import Purchase
from tollcheck.guard.outgoing.secrets import KeyFinder, Secrets
from tollcheck.guard.policy import Policy, PolicyError
from tollcheck.guard.refusal import PaymentRefused, failure_reason
from tollcheck.listing.urls import site_of
from tollcheck.messages.errors import UserError

if TYPE_CHECKING:
    from tollcheck.guard.payment import SignedPayment


@dataclass(frozen=True, slots=True)
class GuardContext:
    policy: Policy
    ledger: Ledger
    catalog: CatalogClient | None
    secrets: Secrets
    allows_loopback: bool = False
    """`plain-http` does not count for a server on this machine."""
    held: "dict[str, SignedPayment]" = field(default_factory=dict)
    """Payments whose reply was lost, by their request's digest."""
    id: str = field(default_factory=lambda: uuid.uuid4().hex)

    @classmethod
    def open(cls, policy: Policy, *, allows_loopback: bool = False) -> "GuardContext":
        # Not when the policy is read: a file may hold `task_usd` alone, and `pause` must work beside it.
        if policy.task_usd is not None and policy.task is None:
            raise PolicyError("task_usd needs a task; set task, or give pay a --task")
        catalog = None if policy.catalog is None else CatalogClient(policy.catalog)
        ledger = Ledger(policy.ledger)
        ledger.prepare()
        return cls(policy, ledger, catalog, Secrets(policy.secrets, policy.allow_secrets), allows_loopback)

    def check_secrets(
        self,
        url: str,
        headers: Iterable[tuple[str, str]] = (),
        body: Iterable[bytes] = (),
        environ: Mapping[str, str] | None = None,
        holds_key: KeyFinder | None = None,
    ) -> None:
        """This comes first, since any other refusal records the URL's path."""
        try:
            reason = self.secrets.find(url, headers, body, environ, holds_key)
        except Exception as error:
            self.refuse_request(unjudged(failure_reason(error)), "", error)
        if reason:
            # Any part of the URL may be the secret. Even a host's name can spell one.
            is_named = not self.secrets.find(origin_of(url), (), (), environ)
            seller = f"https://{domain_of(url)}" if is_named else ""
            self.refuse_request(unjudged(reason, Code.SECRET_IN_REQUEST), seller)

    def check_host(self, url: str, *, only_fetches: bool = False) -> None:
        if reason := self.policy.host_objection(url, only_fetches=only_fetches):
            decision = refusal(self.policy, [Objection(Code.HOST_NOT_ALLOWED, reason)], unjudged(reason).result)
            if not decision.pay:
                self.refuse_request(decision, url)
            log_decision(decision, url)

    def refuse_request(self, decision: PaymentDecision, url: str, cause: Exception | None = None) -> NoReturn:
        """For a request with no 402 to judge."""
        self.refuse(decision, charge_for(self.policy, self.id, Purchase(url, method="")), cause)

    def refuse(self, decision: PaymentDecision, charge: Charge, cause: Exception | None = None) -> NoReturn:
        """Records the refusal, and raises it."""
        with warning_on_failure(), self.ledger.write() as ledger:
            decision = replace(decision, id=ledger.add_refusal(charge, decision))
        self.raise_refusal(decision, charge.url, cause)

    def raise_refusal(self, decision: PaymentDecision, url: str, cause: Exception | None = None) -> NoReturn:
        decision = self.with_remedy(decision)
        log_decision(decision, url)
        raise PaymentRefused(decision) from cause

    @contextmanager
    def refusing_on_error(self, purchase: Purchase, part: str = "The guard", *, records: bool = True) -> Iterator[None]:
        try:
            yield
        except PaymentRefused:
            raise
        except Exception as error:
            decision = unjudged(failure_reason(error, part))
            decision = replace(decision, result=replace(decision.result, endpoint_url=purchase.url))
            # A ledger that has just failed is not waited for again.
            if records and not isinstance(error, UserError):
                self.refuse(decision, charge_for(self.policy, self.id, purchase), error)
            self.raise_refusal(decision, purchase.url, error)

    def with_remedy(self, decision: PaymentDecision) -> PaymentDecision:
        """Makes a refusal end with a command that works on this guard's ledger."""
        remedy, ledger = decision.remedy, self.policy.ledger
        if decision.is_approvable and (decision.id is None or self.ledger.is_in_memory):
            return replace(decision, remedy="To have a person decide, set approve.")
        if decision.is_approvable:
            remedy = f"To let it through once, a person can run: tollcheck approve {decision.id}"
        elif remedy and self.ledger.is_in_memory:
            return replace(decision, remedy="To pay it now, raise max_undelivered.")
        if remedy and self.policy.has_named_ledger:
            # A database's URL may hold a password.
            remedy += f" --ledger {shlex.quote(str(ledger)) if isinstance(ledger, Path) else 'URL'}"
        return replace(decision, remedy=remedy)


def origin_of(url: str) -> str:
    site = site_of(url)
    return f"{site.scheme}://{site.host}" if site else ""
