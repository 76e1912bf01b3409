"""Where the money went, and what it brought."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from tollcheck.chains.dollars import EXACT, NOTHING
from tollcheck.chains.tokens import format_usd
from tollcheck.guard.decision.objections import PAYING_CODES
from tollcheck.guard.ledger.databases import Database, Parameters
from tollcheck.guard.ledger.store import Ledger
from tollcheck.guard.ledger.tables import DAYS, HOSTS, KIND, TASKS

# Few rows may match, and then a long batch reads far past the first screen.
_FIRST_ROWS, _ROWS_AT_ONCE = 64, 2000
_LISTED = "id, at, task, url, usd, network, payer, recipient, nonce, transaction_id, outcome, code, reason"
_CONDITIONS = {
    "since": "at >= :since",
    "before": "at < :before",
    "host": "(host = :host OR domain = :host)",
    "task": "task = :task",
    "below_id": "id < :below_id",
}


class PaymentFilter(NamedTuple):
    only_refused: bool = False
    since: float | None = None
    before: float | None = None
    host: str | None = None
    """A host, or a registrable domain with all its hosts."""
    task: str | None = None


@dataclass(slots=True)
class Spending:
    """Each count is of payments. A signed one is delivered, undelivered, or of unknown outcome."""

    signed: int = 0
    signed_usd: Decimal = NOTHING
    settled: int = 0
    settled_usd: Decimal = NOTHING
    delivered: int = 0
    delivered_usd: Decimal = NOTHING
    undelivered: int = 0
    undelivered_usd: Decimal = NOTHING
    refused: int = 0
    refused_usd: Decimal = NOTHING
    outcome_unknown: int = 0
    unpriced: int = 0
    flagged_replies: int = 0
    unread_replies: int = 0
    token_approvals: int = 0
    refusals: Counter[str] = field(default_factory=Counter)
    """By code."""
    would_refuse: Counter[str] = field(default_factory=Counter)
    """Paid under `mode="observe"`, by code."""

    def add(self, count: int, usd: Decimal, settled_usd: Decimal, kind: dict[str, Any]) -> None:
        if kind["outcome"] == "refused":
            self._count("refused", count, usd)
            self.refusals[kind["code"]] += count
            return
        self._count("signed", count, usd)
        if kind["is_settled"]:
            self._count("settled", count, settled_usd)
        if kind["outcome"] == "signed":
            self.outcome_unknown += count
        else:
            self._count("delivered" if kind["outcome"] == "delivered" else "undelivered", count, usd)
        self.unpriced += count * kind["is_unpriced"]
        self.flagged_replies += count * (kind["outcome"] == "flagged")
        self.unread_replies += count * kind["is_unread"]
        self.token_approvals += count * kind["approved_token"]
        if kind["code"] not in PAYING_CODES:
            self.would_refuse[kind["code"]] += count

    def to_dict(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in self.__slots__}
        return {name: format_usd(value) if isinstance(value, Decimal) else value for name, value in values.items()}

    def _count(self, name: str, count: int, usd: Decimal) -> None:
        setattr(self, name, getattr(self, name) + count)
        setattr(self, f"{name}_usd", EXACT.add(usd, getattr(self, f"{name}_usd")))


class Summary(NamedTuple):
    total: Spending
    groups: dict[str, Spending]
    """Days in order, and hosts or tasks with the most expensive first."""
    elsewhere: Spending
    """On test networks if the rest is on real ones, and the reverse."""
    has_more: bool
    """The limit left some groups out. They count in the total."""


def list_payments(ledger: Ledger, wanted: PaymentFilter) -> Iterator[Sequence[Any]]:
    """Newest first. They are read in batches, so that a slow reader holds nothing open in the ledger."""
    given, count = wanted._asdict(), _FIRST_ROWS
    while True:
        conditions = [condition for name, condition in _CONDITIONS.items() if given.get(name) is not None]
        conditions.append("outcome = 'refused'" if wanted.only_refused else "outcome != 'dropped'")
        query = f"SELECT {_LISTED} FROM ledger_payments WHERE {' AND '.join(conditions)} ORDER BY id DESC LIMIT {count}"
        with ledger.read() as database:
            rows = database.run(query, given).fetchall()
        yield from rows
        if len(rows) < count:
            return
        given["below_id"], count = rows[-1][0], _ROWS_AT_ONCE


def summarise(
    ledger: Ledger, by: str, since: date | None, until: date | None, *, is_test: bool, limit: int | None = None
) -> Summary:
    """`by` is "host", "day" or "task". `limit` keeps only the most expensive groups."""
    given = {"since": str(since or date.min), "until": str(until or date.max), "is_test": is_test}
    counted, in_period = "payments > 0 AND outcome != 'dropped'", "AND day BETWEEN :since AND :until"
    every_row = f"{TASKS.name} WHERE {counted} {in_period}"
    # The fewer things a table tells apart, the fewer rows it has.
    table = TASKS if by != "host" else DAYS if since or until else HOSTS
    rows = f"{table.name} WHERE {counted} AND is_test = :is_test {in_period if 'day' in table.key else ''}"
    if limit:
        # A float is good enough to choose by. The sums that are shown are exact.
        signed_usd = "sum(CASE outcome WHEN 'refused' THEN 0 ELSE CAST(usd AS double precision) END)"
        top = f"SELECT {by} FROM {rows} GROUP BY {by} ORDER BY {signed_usd} DESC, {by} LIMIT {limit + 1}"
        rows += f" AND {by} IN ({top})"
    with ledger.read() as database:
        totals, groups = _spending(database, "is_test", every_row, given), _spending(database, by, rows, given)
    order = sorted(groups, key=lambda name: (0 if by == "day" else -groups[name].signed_usd, name))
    shown = {name: groups[name] for name in order[:limit]}
    return Summary(totals[is_test], shown, totals[not is_test], len(shown) < len(order))


def _spending(database: Database, by: str, rows: str, given: Parameters) -> defaultdict[Any, Spending]:
    groups = defaultdict[Any, Spending](Spending)
    query = f"SELECT {by}, payments, usd, settled_usd, {', '.join(KIND)} FROM {rows}"
    for name, count, usd, settled_usd, *kind in database.run(query, given):
        groups[name].add(count, Decimal(usd), Decimal(settled_usd), dict(zip(KIND, kind, strict=True)))
    return groups
