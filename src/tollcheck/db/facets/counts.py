"""The sums behind the overview and the pages of sellers and wallets.

They change in the transaction that changes a listing, so those pages cost the same at any size, and during a sync too.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from enum import StrEnum, auto
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, Select, func, select

from tollcheck.chains.networks import find_network
from tollcheck.db.facets.record import Facets
from tollcheck.db.facets.tables import facet_counts
from tollcheck.db.tables import is_among

Scope = Literal["surface", "seller", "wallet", "feature"]


class Facet(StrEnum):
    STATUS = auto()
    """`listed`, `testnet_only` (which are listed too) or `delisted`."""
    DECISION = auto()
    RULE = auto()
    NETWORK = auto()
    PRICE = auto()
    """Of the cheapest option, and empty where none is known."""
    LIVE_STATE = auto()
    SOURCE = auto()
    HOST = auto()
    ARRIVAL_DAY = auto()
    REAL_PRICES = auto()
    """Of the cheapest option and the dearest."""
    TEST_PRICES = auto()
    IMITATES = auto()
    SELLER = auto()
    FEATURE_SET = auto()


Counts = defaultdict[str, Counter[str]]
"""By facet, and then by value."""


class Label(NamedTuple):
    """A row of `facet_counts` that a listing counts in."""

    scope: Scope
    key: str
    facet: str
    value: str


def labels_of(row: Facets) -> Iterator[Label]:
    if feature_set := row.feature_set:
        yield from (Label("feature", one, Facet.FEATURE_SET, feature_set) for one in row.features)
    if not row.listed:
        if row.seller:
            yield Label("seller", row.seller, Facet.STATUS, "delisted")
        return
    statuses = [(Facet.STATUS, status) for status in ["listed", *["testnet_only"] * row.testnet_only]]
    qualities = list(_qualities(row))
    # A surface's figures are those of its list, which shows test-network rows only to who asks for such a network.
    of_surface = [*statuses, (Facet.SOURCE, str(row.source_id)), *([] if row.testnet_only else qualities)]
    of_surface += [(Facet.NETWORK, network) for network in row.networks]
    yield from (Label("surface", row.surface, *one) for one in of_surface)
    if row.seller:
        yield from (Label("seller", row.seller, *one) for one in (*statuses, *qualities, *_of_seller(row)))
    for wallet, _, networks in row.wallets:
        named_on = [(Facet.NETWORK, network) for network in networks.split()]
        yield from (Label("wallet", wallet, *one) for one in (*statuses, *qualities, *named_on))
        if row.seller:
            yield Label("wallet", wallet, Facet.SELLER, row.seller)


def sets_with(features: Collection[str]) -> Select[Any]:
    """The feature sets that hold all of these."""
    sets = select(facet_counts.c.value).filter_by(scope="feature", facet=str(Facet.FEATURE_SET))
    sets = sets.where(facet_counts.c.key.in_(features))
    return sets.group_by(facet_counts.c.value).having(func.count() == len(features))


def counts_of(
    connection: Connection, scope: Scope, keys: Collection[str], only: Collection[Facet] = ()
) -> defaultdict[str, Counts]:
    """By key."""
    names = [str(facet) for facet in only or Facet]
    wanted = select(*facet_counts.c["key", "facet", "value", "listings"]).where(
        facet_counts.c.scope == scope, is_among(connection, facet_counts.c.key, keys), facet_counts.c.facet.in_(names)
    )
    found: defaultdict[str, Counts] = defaultdict(lambda: defaultdict(Counter))
    for key, facet, value, listings in connection.execute(wanted).all():
        found[key][facet][value] = listings
    return found


def _qualities(row: Facets) -> Iterator[tuple[Facet, str]]:
    yield Facet.DECISION, row.decision
    yield Facet.PRICE, row.price_usd or ""
    yield from ((Facet.RULE, rule) for rule in row.rules)
    if row.live_state:
        yield Facet.LIVE_STATE, row.live_state


def _of_seller(row: Facets) -> Iterator[tuple[Facet, str]]:
    yield Facet.HOST, row.host or ""
    yield Facet.ARRIVAL_DAY, row.first_seen_at[:10]
    # Any other is listing text, of which a seller can make up any amount.
    yield from ((Facet.NETWORK, network) for network in row.networks if find_network(network).kind != "unknown")
    for price in {row.price_usd, row.highest_usd}:
        yield Facet.TEST_PRICES if row.testnet_only else Facet.REAL_PRICES, price or ""
    if row.imitates:
        yield Facet.IMITATES, row.imitates
