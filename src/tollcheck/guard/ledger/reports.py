"""Where the money went, and what it brought."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from sqlalchemy import select

from tollcheck.chains.tokens import format_usd
from tollcheck.guard.cost import EXACT, NOTHING
from tollcheck.guard.decision.objections import PAYING_CODES
from tollcheck.guard.ledger.store import Ledger
from tollcheck.guard.ledger.tables import days, payments

_ROWS_AT_ONCE = 2000
_LISTED = (
    "id",
    "at",
    "task",
    "url",
    "usd",
    "network",
    "payer",
    "recipient",
    "nonce",
    "transaction_id",
    "outcome",
    "code",
)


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

    def add(self, kind: "_Kind", count: int, usd: Decimal, settled_usd: Decimal) -> None:
        if kind.outcome == "refused":
            self._count("refused", count, usd)
            self.refusals[kind.code] += count
            return
        self._count("signed", count, usd)
        if kind.is_settled:
            self._count("settled", count, settled_usd)
        if kind.outcome == "signed":
            self.outcome_unknown += count
        else:
            self._count("delivered" if kind.outcome == "delivered" else "undelivered", count, usd)
        self.unpriced += count * kind.is_unpriced
        self.flagged_replies += count * (kind.outcome == "flagged")
        self.unread_replies += count * kind.is_unread
        self.token_approvals += count * kind.approved_token
        if kind.code not in PAYING_CODES:
            self.would_refuse[kind.code] += count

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


class _Kind(NamedTuple):
    is_test: bool
    outcome: str
    code: str
    is_settled: bool
    is_unread: bool
    is_unpriced: bool
    approved_token: bool


def list_payments(ledger: Ledger, wanted: PaymentFilter) -> Iterator[Sequence[Any]]:
    """Newest first. They are read in batches, so that a slow reader holds nothing open in the ledger."""
    columns = payments.c
    query = select(*(columns[name] for name in _LISTED), columns.reason).order_by(columns.id.desc())
    query = query.where(columns.outcome == "refused" if wanted.only_refused else columns.outcome != "dropped")
    if wanted.since is not None:
        query = query.where(columns.at >= wanted.since)
    if wanted.before is not None:
        query = query.where(columns.at < wanted.before)
    if wanted.host is not None:
        query = query.where((columns.host == wanted.host) | (columns.domain == wanted.host))
    if wanted.task is not None:
        query = query.where(columns.task == wanted.task)
    rest = query
    while True:
        with ledger.read() as connection:
            rows = connection.execute(rest.limit(_ROWS_AT_ONCE)).all()
        yield from rows
        if len(rows) < _ROWS_AT_ONCE:
            return
        rest = query.where(columns.id < rows[-1].id)


def summarise(ledger: Ledger, by: str, since: date | None, until: date | None, *, is_test: bool) -> Summary:
    """`by` is "host", "day" or "task"."""
    query = select(
        days.c.payments, days.c.usd, days.c.settled_usd, days.c[by], *(days.c[name] for name in _Kind._fields)
    )
    query = query.where(days.c.payments > 0, days.c.outcome != "dropped")
    query = query.where(days.c.day.between(str(since or date.min), str(until or date.max)))
    sums: dict[tuple[Any, ...], list[Any]] = defaultdict(lambda: [0, NOTHING, NOTHING])
    with ledger.read() as connection:
        for row in connection.execute(query):
            so_far = sums[row[3:]]
            so_far[:] = so_far[0] + row[0], EXACT.add(so_far[1], Decimal(row[1])), EXACT.add(so_far[2], Decimal(row[2]))

    total, elsewhere, groups = Spending(), Spending(), defaultdict[str, Spending](Spending)
    for (name, *columns), amounts in sums.items():
        kind = _Kind(*columns)
        for spending in (total, groups[name]) if kind.is_test == is_test else (elsewhere,):
            spending.add(kind, *amounts)
    order = sorted(groups, key=lambda name: (0 if by == "day" else -groups[name].signed_usd, name))
    return Summary(total, {name: groups[name] for name in order}, elsewhere)
