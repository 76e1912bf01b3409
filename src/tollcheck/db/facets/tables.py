"""The narrow tables that lists read. A listing goes by its `number`, and has no rows here once it has moved."""

from decimal import Decimal
from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    Dialect,
    Index,
    Integer,
    LargeBinary,
    String,
    Table,
    TypeDecorator,
)

from tollcheck.db.tables import AnyText, metadata

_EXPONENT_BIAS = 5000


class Dollars(TypeDecorator[Decimal]):
    """An exact amount, as bytes that sort as it does: its exponent, then its digits. SQLite has no decimal type."""

    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: Decimal | None, dialect: Dialect) -> bytes | None:
        if value is None:
            return None
        if not value:
            return b"0000"
        exponent = min(max(value.adjusted() + _EXPONENT_BIAS, 0), 9999)
        return f"{exponent:04}{''.join(map(str, value.as_tuple().digits)).rstrip('0')}".encode()

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> Decimal | None:
        if value is None:
            return None
        exponent, digits = int(value[:4]) - _EXPONENT_BIAS, value[4:].decode()
        return Decimal(f"0.{digits}e{exponent + 1}") if digits else Decimal(0)


def _filter_columns() -> list[Column[Any]]:
    """What lists are filtered by. A listing's row for each network repeats them, so that a count needs no join."""
    return [
        Column("surface", String(8), nullable=False),
        Column("listed", Boolean, nullable=False),
        Column("testnet_only", Boolean, nullable=False),
        Column("decision", String(16), nullable=False),
        Column("has_critical", Boolean, nullable=False),
        Column("has_high", Boolean, nullable=False),
        Column("price_usd", Dollars),
        Column("live_state", String(32)),
        Column("discoverable_as", AnyText),  # The `type` under which the discovery routes serve it, if they do.
        Column("feature_set", AnyText),  # See `Facets.feature_set`.
    ]


FILTERED_BY = [column.name for column in _filter_columns()]

facets = Table(
    "listing_facets",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    *_filter_columns(),
    Column("source_id", Integer, nullable=False),
    Column("seller", String(253)),
    Column("host", String(253)),
    Column("first_seen_at", String(20), nullable=False),
    Column("score", Integer, nullable=False),
    Column("highest_usd", Dollars),
    Column("imitates", String(253)),
    Column("weight", Integer, nullable=False),
    Column("sort_name", LargeBinary, nullable=False),
)


def _list_index(name: str, *order: object) -> Index:
    """With all that a list is filtered by, so that a count or a far page reads no row of the table."""
    surface, listed, *others = facets.c[tuple(FILTERED_BY)]
    return Index(f"ix_facets_{name}", surface, listed, *order, facets.c.number, *others)  # type: ignore[arg-type]


_list_index("lowest_score", facets.c.score)
_list_index("highest_score", facets.c.score.desc())
_list_index("name", facets.c.sort_name)
_list_index("number")  # Of indexes that serve equally, SQLite takes the newest, and this one reads rows in order.
Index("ix_facets_seller", *facets.c["seller", "surface", "listed", "number", "score", "price_usd"])

# Apart from the other facets, which are read twice as fast without it.
listing_texts = Table(
    "listing_texts",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("search_text", LargeBinary, nullable=False),
)

listing_networks = Table(
    "listing_networks",
    metadata,
    Column("network", AnyText, primary_key=True),
    Column("number", Integer, primary_key=True, index=True),
    *_filter_columns(),  # The price is that on this network.
    sqlite_with_rowid=False,
)

listing_rules = Table(
    "listing_rules",
    metadata,
    Column("rule", AnyText, primary_key=True),
    Column("number", Integer, primary_key=True, index=True),
    sqlite_with_rowid=False,
)

# The schemes and extensions of the listings that the discovery routes serve.
listing_features = Table(
    "listing_features",
    metadata,
    Column("kind", String(16), primary_key=True),
    Column("name", AnyText, primary_key=True),
    Column("number", Integer, primary_key=True, index=True),
    sqlite_with_rowid=False,
)

listing_wallets = Table(
    "listing_wallets",
    metadata,
    Column("wallet", AnyText, primary_key=True),  # See `wallet_key`.
    Column("number", Integer, primary_key=True, index=True),
    Column("listing_id", String(32), nullable=False),
    Column("address", String(128), nullable=False),
    Column("networks", String, nullable=False),  # The known ones on which it is named, with spaces between.
    sqlite_with_rowid=False,
)

sellers = Table(
    "sellers",
    metadata,
    Column("domain", String(253), primary_key=True),
    Column("search_text", LargeBinary, nullable=False),
    Column("first_seen_at", String(20), nullable=False),
    Column("listed", Integer, nullable=False),
    Column("flagged", Integer, nullable=False),  # Those listed that are not Safe.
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
