"""Typed facets in place of JSON, one form of packed item, first sightings for every store, and what feeds need."""

import json
import zlib
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

import sqlalchemy as sa
from alembic import op

from tollcheck.db.facets.record import Facets, highest_price
from tollcheck.db.facets.storing import store_facets
from tollcheck.db.facets.wallets import is_wallet, named_wallets, wallet_key
from tollcheck.db.migrations.first_sightings import add_first_sightings
from tollcheck.db.packing import pack, unpack
from tollcheck.listing.reader import read_listing
from tollcheck.listing.shapes import RawItem, SideText
from tollcheck.sources.names import public_name

revision = "0007"
down_revision = "0006"

_ID = sa.String(32)
_HOST = sa.String(253)
_TIME = sa.String(20)
_BYTES = sa.LargeBinary
_DECIDING_ENTRY = "JOIN entries ON listing_id = id AND entries.source_id = listings.source_id"
# The first release stored the first eleven.
_OLD_FACETS = (
    *("surface", "listed", "testnet_only", "discoverable_as", "decision", "score", "severities", "rules", "networks"),
    *("price_usd", "live_state", "other_prices", "schemes", "extensions"),
)


def upgrade() -> None:
    connection = op.get_bind()
    _add_columns()
    _create_facet_tables()
    for table, first, second in [("sightings", "seller", "address"), ("changes", "listing_id", "field")]:
        op.drop_index(f"ix_{table}_{first}")
        op.create_index(f"ix_{table}_{first}", table, [first, second])
    _repack(connection, "entries", "packed", "listing_id", "source_id")
    _repack(connection, "readings", "packed_terms", "listing_id")
    _fill_facets(connection)
    _create_former_wallets(connection)
    _create_withholdings()
    if connection.scalar(sa.text("SELECT revision FROM neighbour_state")) is None:
        add_first_sightings(connection)
        op.execute("INSERT INTO neighbour_state (revision) VALUES (-1)")
    op.execute("UPDATE neighbour_state SET last_number = (SELECT coalesce(max(number), -1) FROM listings)")
    for name in ("facets", "search_text", "wallets"):
        op.drop_column("listings", name)
    if connection.dialect.name == "postgresql" and connection.scalar(sa.text("SELECT count(*) FROM listing_facets")):
        op.execute("ANALYZE listing_facets, listing_networks, listing_rules, listing_wallets, facet_counts")


def _required(name: str, kind: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, **options)


def _key(name: str, kind: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True, autoincrement=False, **options)


def _add_columns() -> None:
    op.add_column("sources", sa.Column("shrunk_since", _TIME))
    op.add_column("sources", sa.Column("stated_rows", sa.BigInteger))
    op.add_column("sources", sa.Column("data_at", _TIME))
    op.add_column("readings", sa.Column("cause", _BYTES))
    op.add_column("changes", sa.Column("option", _BYTES))
    op.add_column("listings", _required("settled_recipients", sa.Text, server_default="[]"))
    op.add_column("neighbour_state", _required("last_number", sa.Integer, server_default="-1"))


def _filter_columns() -> list[sa.Column[Any]]:
    return [
        _required("surface", sa.String(8)),
        _required("listed", sa.Boolean),
        _required("testnet_only", sa.Boolean),
        _required("decision", sa.String(16)),
        _required("has_critical", sa.Boolean),
        _required("has_high", sa.Boolean),
        sa.Column("price_usd", _BYTES),
        sa.Column("live_state", sa.String(32)),
        sa.Column("discoverable_as", _BYTES),
        sa.Column("feature_set", _BYTES),
    ]


def _create_facet_tables() -> None:
    op.create_table(
        "listing_facets",
        _key("number", sa.Integer),
        *_filter_columns(),
        _required("source_id", sa.Integer),
        sa.Column("seller", _HOST),
        sa.Column("host", _HOST),
        _required("first_seen_at", _TIME),
        _required("score", sa.Integer),
        sa.Column("highest_usd", _BYTES),
        sa.Column("imitates", _HOST),
        _required("weight", sa.Integer),
        _required("sort_name", _BYTES),
    )
    op.create_table("listing_texts", _key("number", sa.Integer), _required("search_text", _BYTES))
    orders: dict[str, list[Any]] = {
        "lowest_score": ["score"],
        "highest_score": [sa.text("score DESC")],
        "name": ["sort_name"],
        "number": [],
    }
    surface, listed, *filtered_by = (column.name for column in _filter_columns())
    for name, order in orders.items():
        op.create_index(f"ix_facets_{name}", "listing_facets", [surface, listed, *order, "number", *filtered_by])
    of_seller = ["seller", "surface", "listed", "number", "score", "price_usd"]
    op.create_index("ix_facets_seller", "listing_facets", of_seller)
    for name, keys, others in [
        ("listing_networks", [_key("network", _BYTES)], _filter_columns()),
        ("listing_rules", [_key("rule", _BYTES)], []),
        ("listing_features", [_key("kind", sa.String(16)), _key("name", _BYTES)], []),
        (
            "listing_wallets",
            [_key("wallet", _BYTES)],
            [_required("listing_id", _ID), _required("address", sa.String(128)), _required("networks", sa.String)],
        ),
    ]:
        op.create_table(name, *keys, _key("number", sa.Integer, index=True), *others, sqlite_with_rowid=False)
    op.create_table(
        "sellers",
        _key("domain", _HOST),
        _required("search_text", _BYTES),
        _required("first_seen_at", _TIME),
        _required("listed", sa.Integer),
        _required("flagged", sa.Integer),
    )
    op.create_table(
        "facet_counts",
        _key("scope", sa.String(16)),
        _key("key", _BYTES),
        _key("facet", sa.String(16)),
        _key("value", _BYTES),
        _required("listings", sa.Integer),
        sqlite_with_rowid=False,
    )


def _batches(connection: sa.Connection, query: str, key: str, start: object) -> Iterator[Sequence[sa.Row[Any]]]:
    """`query` ends in a WHERE clause, and gives `key` first. Rows that share a key come together."""
    while True:
        keys = f"SELECT max({key}) FROM ({query} AND {key} > :start ORDER BY {key} LIMIT 200) AS batch"
        end = connection.scalar(sa.text(keys), {"start": start})
        if end is None:
            return
        batch = sa.text(f"{query} AND {key} > :start AND {key} <= :end ORDER BY {key}")
        yield connection.execute(batch, {"start": start, "end": end}).all()
        start = end


def _repack(connection: sa.Connection, table: str, column: str, *keys: str) -> None:
    stored = f"SELECT {', '.join(keys)}, {column} FROM {table} WHERE {column} IS NOT NULL"
    same_row = " AND ".join(f"{key} = :{key}" for key in keys)
    update = sa.text(f"UPDATE {table} SET {column} = :{column} WHERE {same_row}")
    for rows in _batches(connection, stored, "listing_id", ""):
        connection.execute(update, [row._asdict() | {column: pack(_old_item(row[-1]))} for row in rows])


def _old_item(packed: bytes) -> RawItem:
    container, _, text = zlib.decompress(packed).decode(errors="surrogatepass").partition("\n")
    source, surface, header, *context = json.loads(container)
    beside, kind, url, method = context or ((), None, None, None)
    sides = tuple(SideText(name, side_text, problem=problem) for name, side_text, problem in beside)
    source = public_name(source)
    return RawItem(text, source, surface=surface, header=header, beside=sides, kind=kind, url=url, method=method)


def _fill_facets(connection: sa.Connection) -> None:
    columns = "number, id, facets, search_text, wallets, listings.source_id, seller, host, first_seen_at, packed"
    stored = f"SELECT {columns} FROM listings {_DECIDING_ENTRY} WHERE replaced_by IS NULL"
    for rows in _batches(connection, stored, "number", -1):
        store_facets(connection, {row.number: (row.id, _facets(row)) for row in rows})
    # A seller was stored with the first of its rows, and a row that has moved is older than its number says.
    first_seen = "SELECT min(first_seen_at) FROM listing_facets WHERE seller = domain"
    op.execute(f"UPDATE sellers SET first_seen_at = ({first_seen})")


def _facets(row: sa.Row[Any]) -> Facets:
    old = dict(zip(_OLD_FACETS, json.loads(row.facets), strict=False))
    prices = {network: old.get("other_prices", {}).get(network, old["price_usd"]) for network in old["networks"]}
    return Facets(
        **{name: old[name] for name in ("surface", "listed", "testnet_only", "discoverable_as", "decision", "score")},
        **{name: getattr(row, name) for name in ("source_id", "seller", "host", "first_seen_at", "search_text")},
        has_critical="critical" in old["severities"],
        has_high="high" in old["severities"],
        price_usd=_dollars(old["price_usd"]),
        highest_usd=highest_price(read_listing(unpack(row.packed))),
        live_state=old["live_state"],
        imitates=None,  # The marks are renewed, with the seller's name, when the rows are scored by today's rules.
        networks={network: _dollars(price) for network, price in prices.items()},
        rules=set(old["rules"]),
        features={(kind, name) for kind in ("scheme", "extension") for name in old.get(f"{kind}s", ())},
        wallets=named_wallets(json.loads(row.wallets)),
    )


def _dollars(stored: str | None) -> Decimal | None:
    return None if stored is None else Decimal(stored)


def _create_former_wallets(connection: sa.Connection) -> None:
    table = op.create_table(
        "former_wallets",
        _key("wallet", _BYTES),
        _key("listing_id", _ID, index=True),
        _key("last_change", sa.BigInteger),
    )
    same_moment = "SELECT max(number) FROM changes AS c WHERE c.listing_id = changes.listing_id AND c.at = changes.at"
    told = f"SELECT listing_id, before, after, ({same_moment}) AS last FROM changes WHERE field = 'recipient'"
    dropped = {
        (wallet.encode(), row.listing_id, row.last)
        for row in connection.execute(sa.text(told))
        for wallet in _wallets_in(row.before) - _wallets_in(row.after)
    }
    op.bulk_insert(table, [dict(zip(table.c.keys(), one, strict=True)) for one in dropped])


def _wallets_in(lines: bytes | None) -> set[str]:
    return set(map(wallet_key, filter(is_wallet, (lines or b"").decode(errors="replace").split("\n"))))


def _create_withholdings() -> None:
    op.create_table(
        "withholdings", _key("listing_id", _ID), _required("seller", _HOST, index=True), _required("packed", _BYTES)
    )
    withheld = f"SELECT id, coalesce(seller, ''), packed FROM listings {_DECIDING_ENTRY} WHERE withheld"
    op.execute(f"INSERT INTO withholdings {withheld}")
