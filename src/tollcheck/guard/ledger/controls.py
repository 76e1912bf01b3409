"""What the wallet's owner can do to a ledger. Each takes effect at the next payment of every guard that shares it."""

from sqlalchemy import delete, update

from tollcheck.guard.decision.limits import Budget, budgets_of
from tollcheck.guard.ledger.snapshot import DAY_SECONDS, Scopes, read_spent
from tollcheck.guard.ledger.store import Ledger
from tollcheck.guard.ledger.tables import payments, pins, prices, state
from tollcheck.guard.ledger.transaction import Row
from tollcheck.guard.policy import Policy

_MAX_ID = 2**63 - 1


def set_paused(ledger: Ledger, is_paused: bool) -> None:
    with ledger.write() as transaction:
        transaction.must_last = True
        transaction.connection.execute(update(state).values(is_paused=is_paused))


def is_paused(ledger: Ledger) -> bool:
    with ledger.write() as transaction:
        return transaction.is_paused


def find_row(ledger: Ledger, row_id: int) -> Row | None:
    with ledger.write() as transaction:
        return transaction.row(row_id) if 0 < row_id <= _MAX_ID else None


def approve(ledger: Ledger, row_id: int) -> bool:
    """Lets one payment like this refused one through. False if no approval can lift it, or its approval was used."""
    with ledger.write() as transaction:
        row = transaction.row(row_id)
        if row is None or row["approval_key"] is None:
            return False
        transaction.must_last = True
        transaction.amend(row_id, approved_until=transaction.now + DAY_SECONDS)
    return True


def forget(ledger: Ledger, domain: str) -> bool:
    """Clears a registrable domain's pins and its undelivered count. False if it had none."""
    with ledger.write() as transaction:
        transaction.must_last = True
        struck = (payments.c.first_domain == domain) & (payments.c.strikes > 0)
        statements = [
            update(payments).where(struck).values(strikes=None),
            *(delete(table).where(table.c.first_domain == domain) for table in (pins, prices)),
        ]
        return sum(transaction.connection.execute(statement).rowcount for statement in statements) > 0


def read_budgets(ledger: Ledger, policy: Policy, guard_id: str = "") -> list[Budget]:
    """Those for real money, but for the one that each seller has."""
    with ledger.write() as transaction:
        spent = read_spent(transaction, Scopes.of(policy, guard_id, is_test=False), is_test=False)
    return [budget for budget in budgets_of(policy, spent) if budget.option != "host_daily_usd"]
