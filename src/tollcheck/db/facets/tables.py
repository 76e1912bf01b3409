"""The narrow tables that lists read. A listing goes by its `number`, and has no rows here once it has moved.

All of them follow from the other tables, so a migration only drops them, and they are then made and filled afresh.
"""

from decimal import Decimal
from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Dialect,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    TypeDecorator,
)

from tollcheck.db.tables import AnyText

_EXPONENT_BIAS = 5000
# Each database searches its own kind the quickest.
_SearchForm = AnyText().with_variant(Text(), "sqlite")

metadata = MetaData()


class Dollars(TypeDecorator[Decimal]):
    """An exact amount, as bytes that sort as it does: its exponent, then its digits. SQLite has no decimal type."""

    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: Decimal | str | None, dialect: Dialect) -> bytes | None:
        if value is None:
            return None
        if not (amount := Decimal(value)):
            return b"0000"
        exponent = min(max(amount.adjusted() + _EXPONENT_BIAS, 0), 9999)
        return f"{exponent:04}{''.join(map(str, amount.as_tuple().digits)).rstrip('0')}".encode()

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> Decimal | None:
        if value is None:
            return None
        exponent, digits = int(value[:4]) - _EXPONENT_BIAS, value[4:].decode()
        return Decimal(f"0.{digits}e{exponent + 1}") if digits else Decimal(0)


def list_columns() -> list[Column[Any]]:
    """What lists are filtered and ordered by. Each table that a list can start from has them, which spares a join."""
    return [
        Column("number", Integer, primary_key=True, autoincrement=False),
        Column("listed", Boolean, nullable=False),
        Column("surface", String(8), nullable=False),
        Column("weight", Integer, nullable=False),
        Column("seller_key", BigInteger),  # The `short_key` of its seller.
        Column("testnet_only", Boolean, nullable=False),
        Column("has_critical", Boolean, nullable=False),
        Column("has_high", Boolean, nullable=False),
        Column("score", Integer, nullable=False),
        Column("decision", String(16), nullable=False),
        Column("price_usd", Dollars),
        Column("live_state", String(32)),
        Column("discoverable_as", AnyText),  # The `type` under which the discovery routes serve it, if they do.
        Column("feature_set", AnyText),  # See `Facets.feature_set`.
        Column("sort_name", LargeBinary, nullable=False),
    ]


def _index_each_order(table: Table, *first: str) -> None:
    """With all that a list is filtered by, so that a count or a far page reads no row of the table."""
    filters = "testnet_only", "has_critical", "has_high", "decision", "live_state", "discoverable_as", "feature_set"
    orders: dict[str, list[Any]] = {
        "price": ["price_usd", "number"],
        "name": ["sort_name", "number", "price_usd"],
        "lowest_score": ["score", "number", "price_usd"],
        "highest_score": [table.c.score.desc(), "number", "price_usd"],
        "number": ["number", "price_usd"],
    }
    for name, order in orders.items():
        keys: list[Any] = [*first, "surface", "listed", *order, *filters]
        table.append_constraint(Index(f"ix_{table.name}_by_{name}", *keys))


facets = Table(
    "listing_facets",
    metadata,
    *list_columns(),
    Column("host", String(253)),
    Column("highest_usd", Dollars),
    Column("imitates", String(253)),
    Index("ix_facets_seller", "seller_key", "surface", "listed", "number", "score", "price_usd", "sort_name"),
)
_index_each_order(facets)

_number, *_others = list_columns()
listing_networks = Table(
    "listing_networks",
    metadata,
    # With the key's columns anywhere but first, the integrity check of SQLite 3.40 finds faults that are not there.
    _number,
    Column("network", AnyText, primary_key=True),
    *_others,  # The price is that on this network.
    sqlite_with_rowid=False,
)
_index_each_order(listing_networks, "network")

listing_wallets = Table(
    "listing_wallets",
    metadata,
    Column("wallet", AnyText, primary_key=True),  # See `wallet_key`.
    *list_columns(),
    Column("listing_id", String(32), nullable=False),
    Column("address", String(128), nullable=False),
    Index("ix_listing_wallets_number", "number"),
    Index("ix_listing_wallets_score", "wallet", "surface", "listed", "score", "number"),
    sqlite_with_rowid=False,
)

# See search/literal.py. The words of each listing are in `listing_terms`: see search/full_text.py.
listing_texts = Table("listing_texts", metadata, *list_columns(), Column("search_text", _SearchForm, nullable=False))

listing_rules = Table(
    "listing_rules",
    metadata,
    Column("rule", AnyText, primary_key=True),
    Column("number", Integer, primary_key=True, index=True),
    sqlite_with_rowid=False,
)

# What each listing's rows and counts were made from, so that they can be taken back.
facet_records = Table(
    "facet_records",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("record", Text, nullable=False),
)

sellers = Table(
    "sellers",
    metadata,
    Column("domain", String(253), primary_key=True),
    Column("search_text", _SearchForm, nullable=False),
    Column("first_seen_at", String(20), nullable=False),
    Column("listed", Integer, nullable=False),
    Column("flagged", Integer, nullable=False),  # Those listed that are not Safe.
)

# How many of a seller's listings name an address on just these networks. No row has a count of 0.
seller_wallets = Table(
    "seller_wallets",
    metadata,
    Column("seller", String(253), primary_key=True),
    Column("address", String(128), primary_key=True),
    Column("networks", Text, primary_key=True),
    Column("wallet", AnyText, primary_key=True),
    Column("listings", Integer, nullable=False),
    sqlite_with_rowid=False,
)

# Thousands of sellers may name one wallet, and a page shows hundreds of wallets.
wallets = Table(
    "wallets",
    metadata,
    Column("wallet", AnyText, primary_key=True),
    Column("sellers", Integer, nullable=False),
    Column("first_sellers", AnyText),  # The first few by name, with spaces between and in no set order.
    sqlite_with_rowid=False,
)

# How many listings of a surface, a seller or a wallet have each value: see counts.py. No row has a count of 0.
facet_counts = Table(
    "facet_counts",
    metadata,
    Column("scope", String(16), primary_key=True),
    Column("key", AnyText, primary_key=True),
    Column("facet", String(16), primary_key=True),
    Column("value", AnyText, primary_key=True),
    Column("listings", Integer, nullable=False),
    sqlite_with_rowid=False,
)
