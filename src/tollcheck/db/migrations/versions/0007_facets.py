"""No facets as JSON, one form of packed item, and what feeds and withholding need."""

import json
import zlib
from typing import Any

import sqlalchemy as sa
from alembic import op

from tollcheck.db.facets.record import is_wallet, wallet_key
from tollcheck.sources.names import public_name

revision = "0007"
down_revision = "0006"

_ID = sa.String(32)
_HOST = sa.String(253)
_TIME = sa.String(20)
_BYTES = sa.LargeBinary
_DECIDING_ENTRY = "JOIN entries ON listing_id = id AND entries.source_id = listings.source_id"


def upgrade() -> None:
    connection = op.get_bind()
    _add_columns()
    for table, first, second in [("sightings", "seller", "address"), ("changes", "listing_id", "field")]:
        op.drop_index(f"ix_{table}_{first}")
        op.create_index(f"ix_{table}_{first}", table, [first, second])
    _repack(connection, "entries", "packed", "listing_id", "source_id")
    _repack(connection, "readings", "packed_terms", "listing_id")
    _create_former_wallets(connection)
    _create_withholdings()
    op.execute("UPDATE neighbour_state SET last_number = (SELECT coalesce(max(number), -1) FROM listings)")
    for name in ("facets", "search_text", "wallets"):
        op.drop_column("listings", name)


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


def _repack(connection: sa.Connection, table: str, column: str, *keys: str) -> None:
    after = "listing_id > :start"
    last_of_batch = f"SELECT max(listing_id) FROM (SELECT listing_id FROM {table} WHERE {after} ORDER BY 1 LIMIT 200) b"
    batch = f"SELECT {', '.join(keys)}, {column} FROM {table} WHERE {after} AND listing_id <= :end"
    same_row = " AND ".join(f"{key} = :{key}" for key in keys)
    start = ""
    while end := connection.scalar(sa.text(last_of_batch), {"start": start}):
        rows = connection.execute(sa.text(batch), {"start": start, "end": end}).all()
        if repacked := [row._asdict() | {column: _with_named_fields(row[-1])} for row in rows if row[-1]]:
            connection.execute(sa.text(f"UPDATE {table} SET {column} = :{column} WHERE {same_row}"), repacked)
        start = end


def _with_named_fields(packed: bytes) -> bytes:
    """An item's first line was a list, to which the second release added four values."""
    line, _, text = zlib.decompress(packed).partition(b"\n")
    source, surface, header, *context = json.loads(line)
    container = dict(zip(("beside", "kind", "url", "method"), context or ((), None, None, None), strict=True))
    container |= {"source": "" if surface == "x402" else public_name(source), "surface": surface, "header": header}
    return zlib.compress(json.dumps(container).encode() + b"\n" + text, level=1)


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
