"""What the wallet's owner can do to a ledger. Each takes effect at the next payment of every guard that shares it."""

from tollcheck.chains.dollars import in_dollars
from tollcheck.chains.networks import find_network
from tollcheck.chains.tokens import format_usd
from tollcheck.guard.decision.limits import Budget, budgets_of
from tollcheck.guard.ledger.charge import Scopes
from tollcheck.guard.ledger.clock import DAY_SECONDS
from tollcheck.guard.ledger.snapshot import read_spent
from tollcheck.guard.ledger.store import Ledger
from tollcheck.guard.ledger.transaction import Row
from tollcheck.guard.policy import Policy
from tollcheck.messages.escaping import visible

_MAX_ID = 2**63 - 1


def set_paused(ledger: Ledger, is_paused: bool) -> None:
    with ledger.write() as transaction:
        transaction.must_last = True
        transaction.run("UPDATE ledger_state SET is_paused = :is_paused", {"is_paused": is_paused})


def is_paused(ledger: Ledger) -> bool:
    with ledger.write() as transaction:
        return transaction.is_paused


def find_row(ledger: Ledger, row_id: int) -> Row | None:
    with ledger.write() as transaction:
        return (transaction.row(row_id) or None) if 0 < row_id <= _MAX_ID else None


def explain(row: Row) -> str:
    """A refusal, for the person who is asked to approve it."""
    amount = in_dollars(row["usd"]) if row["usd"] else "an unknown sum"
    lines = [f"Refusal {row['id']} ({row['code']}): {row['method'] or ''} {row['url']}".replace(":  ", ": ")]
    if row["recipient"]:
        lines.append(f"It asked for {amount}, to {row['recipient']} on {find_network(row['network']).name}.")
    lines += [row["reason"] or "", *(f"What changed: {detail}." for detail in (row["details"] or "").splitlines())]
    return "\n".join(map(visible, lines))


def approve(ledger: Ledger, row_id: int) -> bool:
    """Lets one payment like this refused one through. False if no approval can lift it, or its approval was used."""
    with ledger.write() as transaction:
        if not transaction.row(row_id).get("approval_key"):
            return False
        transaction.must_last = True
        transaction.amend(row_id, approved_until=transaction.now + DAY_SECONDS)
    return True


def forget(ledger: Ledger, domain: str) -> bool:
    """Clears a registrable domain's pins and its undelivered count. False if it had none."""
    with ledger.write() as transaction:
        transaction.must_last = True
        statements = (
            "UPDATE ledger_payments SET strikes = NULL WHERE first_domain = :domain AND strikes > 0",
            "DELETE FROM ledger_pins WHERE first_domain = :domain",
            "DELETE FROM ledger_prices WHERE first_domain = :domain",
        )
        return sum(int(transaction.run(statement, {"domain": domain}).rowcount) for statement in statements) > 0


def read_budgets(ledger: Ledger, policy: Policy, guard_id: str = "", *, is_test: bool = False) -> list[Budget]:
    """All but the one that each seller has."""
    with ledger.write() as transaction:
        spent = read_spent(transaction, Scopes.of(policy, guard_id, is_test), is_test=is_test)
    return [budget for budget in budgets_of(policy, spent) if budget.option != "host_daily_usd"]


def budget_to_dict(budget: Budget) -> dict[str, str]:
    sums = {name: format_usd(getattr(budget, name)) for name in ("limit_usd", "spent_usd", "left_usd")}
    return {"option": budget.option, **sums}
