"""What all requests and payments under one guard share."""

import shlex
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from tollcheck.guard.catalogs.client import CatalogClient
from tollcheck.guard.decision import Code, Objection, PaymentDecision, refusal, unjudged
from tollcheck.guard.ledger.charge import Charge, charge_for, domain_of
from tollcheck.guard.ledger.store import Ledger
from tollcheck.guard.ledger.transaction import LedgerTransaction
from tollcheck.guard.log import log, log_decision
from tollcheck.guard.outgoing.secrets import Secrets
from tollcheck.guard.policy import Policy
from tollcheck.guard.refusal import PaymentRefused
from tollcheck.messages.errors import UserError

if TYPE_CHECKING:
    from tollcheck.guard.payment.signed import SignedPayment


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
        policy.require_task()
        catalog = None if policy.catalog is None else CatalogClient(policy.catalog)
        ledger = Ledger(policy.ledger)
        ledger.prepare()
        return cls(policy, ledger, catalog, Secrets(policy.secrets, policy.allow_secrets), allows_loopback)

    def stop_request(self, code: Code, reason: str, url: str, cause: Exception | None = None) -> None:
        """Refuses a request for which there is no 402 to judge. It returns only if that refusal is merely observed."""
        if code is Code.SECRET_IN_REQUEST:
            # Any other part of the URL may be the secret.
            url = f"https://{domain_of(url)}"
        decision, charge = unjudged(reason, code), charge_for("", url, url, "", (), ())
        if code is Code.HOST_NOT_ALLOWED:
            decision = refusal(self.policy, [Objection(code, reason)], decision.result)
        if not decision.pay:
            self.refuse(charge, decision, cause)
        log_decision(decision, url)

    def refuse(self, charge: Charge, decision: PaymentDecision, cause: Exception | None = None) -> NoReturn:
        """Records the refusal, and raises it."""

        def record(ledger: LedgerTransaction) -> None:
            nonlocal decision
            decision = replace(decision, id=ledger.add_refusal(charge, self.policy.task, decision))

        self.note(record)
        self.raise_refusal(decision, charge.url, cause)

    def raise_refusal(self, decision: PaymentDecision, url: str, cause: Exception | None = None) -> NoReturn:
        decision = self.with_remedy(decision)
        log_decision(decision, url)
        raise PaymentRefused(decision) from cause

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

    def note(self, write: Callable[[LedgerTransaction], None]) -> None:
        """If it fails, money stays counted or an outcome unknown. Neither is a reason to stop the agent."""
        try:
            with self.ledger.write() as ledger:
                write(ledger)
        except UserError as error:
            log.warning("%s", error)
