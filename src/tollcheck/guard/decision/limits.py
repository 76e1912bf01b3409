"""The limits in dollars."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from tollcheck.chains.dollars import EXACT, NOTHING, in_dollars
from tollcheck.guard.decision.history import History, Spent, counted_usd
from tollcheck.guard.decision.objections import Code, Objection
from tollcheck.guard.decision.terms import Assessment
from tollcheck.guard.policy import Policy


class Budget(NamedTuple):
    option: str
    name: str
    limit_usd: Decimal
    spent_usd: Decimal

    @property
    def left_usd(self) -> Decimal:
        return max(EXACT.subtract(self.limit_usd, self.spent_usd), NOTHING)


def budgets_of(policy: Policy, spent: Spent) -> list[Budget]:
    in_all = spent.in_all if policy.has_named_ledger else spent.by_guard
    budgets = (
        ("budget_usd", "budget", policy.budget_usd, in_all),
        ("task_usd", "budget for this task", policy.task_usd if policy.task else None, spent.on_task),
        ("monthly_usd", "budget for any 30 days", policy.monthly_usd, spent.in_month),
        ("daily_usd", "budget for any 24 hours", policy.daily_limit_usd, spent.in_day),
        ("host_daily_usd", "budget for one seller in 24 hours", policy.host_daily_usd, spent.at_seller_in_day),
    )
    return [Budget(option, name, limit, used) for option, name, limit, used in budgets if limit is not None]


def limit_objections(policy: Policy, assessment: Assessment, history: History) -> Iterator[Objection]:
    cost, chained = assessment.cost_usd, assessment.chained_usd
    asked = "an unknown sum" if cost is None else in_dollars(cost)
    if cost is None and policy.refuses_unpriced:
        reason = "The selected token or scheme has no known cost in dollars, so it cannot be held to a limit."
        yield Objection(Code.UNPRICED, f'{reason} To pay it, set max_usd, and any budget, to "none".')
    if cost is not None and policy.max_usd is not None and EXACT.add(cost, chained) > policy.max_usd:
        before = f" after {in_dollars(chained)} paid before a redirect" if chained else ""
        reason = f"It would sign for {asked}{before}, and max_usd is {in_dollars(policy.max_usd)}."
        yield Objection(Code.OVER_CAP, f"{reason} To pay it, raise max_usd.")
    more = counted_usd(assessment, history)
    for budget in budgets_of(policy, history.spent):
        if more > budget.left_usd:
            left = f"{in_dollars(budget.left_usd)} is left of the {in_dollars(budget.limit_usd)} {budget.name}"
            clock = " The clock is behind the ledger's last payment." if history.is_clock_behind else ""
            yield Objection(
                Code.OVER_BUDGET, f"It would sign for {asked}, and {left}.{clock} To pay it, raise {budget.option}."
            )
    if policy.ask_above_usd is not None and (cost is None or cost > policy.ask_above_usd):
        limit = in_dollars(policy.ask_above_usd)
        yield Objection(
            Code.NEEDS_APPROVAL, f"It would sign for {asked}, and over {limit} (ask_above_usd) needs approval."
        )
