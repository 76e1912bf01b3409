"""Today's tables. A change here needs a migration in migrations/versions, and a test compares the two.

Times are text in the form 2026-01-31T12:00:00Z. JSON is ASCII text. Both sort and load alike on either database.
"""

from collections.abc import Collection
from typing import Any

from sqlalchemy import (
    ARRAY,
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Dialect,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    TypeDecorator,
    any_,
    false,
    literal,
)


class AnyText(TypeDecorator[str]):
    """Text from a stranger, kept as bytes: PostgreSQL refuses NUL in text, and both databases a lone surrogate."""

    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> bytes | None:
        return None if value is None else value.encode(errors="surrogatepass")

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> str | None:
        return None if value is None else value.decode(errors="surrogatepass")


def is_among(connection: Connection, column: ColumnElement[Any], values: Collection[Any]) -> ColumnElement[bool]:
    """As IN, but with one parameter on PostgreSQL, whose driver parses a statement of many parameters at every use."""
    if connection.dialect.name == "sqlite":
        return column.in_(values)
    return column == any_(literal(list(values), ARRAY(column.type)))


metadata = MetaData()

# One row. Every write to the tables below counts `revision` up first, which also makes writers take turns.
catalog_state = Table(
    "catalog_state",
    metadata,
    Column("instance", String(32), primary_key=True),
    Column("revision", BigInteger, nullable=False),
)

sources = Table(
    "sources",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),  # The order in which they were added.
    Column("location", AnyText, nullable=False),  # An absolute path, or a URL without its password. Never shown.
    Column("name", AnyText, nullable=False),  # What the public sees.
    Column("dropped", Boolean, nullable=False),
    Column("complete_syncs", Integer, nullable=False),
    Column("last_complete_at", String(20)),
    Column("last_attempt_at", String(20)),
    Column("last_count", Integer),
    Column("last_error", AnyText),  # Null after a complete sync.
    Column("shrunk_since", String(20)),  # When over half of its rows went missing, while they still are.
    Column("stated_rows", BigInteger),  # The total that it claimed at the last read.
    Column("data_at", String(20)),  # When a file's content was made, as far as that is known.
)

# Syncs that are under way, were cut off, or named a source that does not exist. It does not count `revision` up.
sync_attempts = Table(
    "sync_attempts",
    metadata,
    Column("location_key", String(32), primary_key=True),
    Column("name", AnyText, nullable=False),  # What the public sees.
    Column("state", String(16), nullable=False),
    Column("started_at", String(20), nullable=False),
    Column("rows_done", BigInteger, nullable=False),
    Column("rows_expected", BigInteger),
)

# What each source says of each listing. A source's "round" is the number of its next complete sync.
entries = Table(
    "entries",
    metadata,
    Column("listing_id", String(32), primary_key=True),
    Column("source_id", Integer, primary_key=True),
    Column("url_key", String(32), nullable=False),  # See catalog/rows/endpoints.py.
    Column("digest", String(32), nullable=False),  # Of the text without its usage counters.
    Column("added_round", Integer, nullable=False),
    Column("missing_round", Integer),  # The first complete sync that lacked it, while it is missing.
    Column("gone", Boolean, nullable=False),
    Column("packed", LargeBinary, nullable=False),  # The raw item: see packing.py.
)

# One row for each listing: its answer, and its state. Only editing.py writes here. Lists read the facet tables.
listings = Table(
    "listings",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),  # The order in which they were first seen.
    Column("id", String(32), nullable=False, unique=True),
    Column("revision", BigInteger, nullable=False, index=True),
    Column("surface", String(8), nullable=False),
    Column("source_id", Integer, nullable=False),  # The source that decides.
    Column("first_seen_at", String(20), nullable=False),
    Column("delisted_at", String(20)),
    Column("replaced_by", String(32)),  # The id that took over when the listing moved. The row is then only a link.
    Column("withheld", Boolean, nullable=False, index=True),
    Column("testnet_only", Boolean, nullable=False),
    Column("host", String(253), index=True),
    Column("route_key", String(32), index=True),  # See catalog/rows/endpoints.py.
    Column("live_eligible", Boolean, nullable=False),  # See catalog/rows/eligibility.py.
    Column("has_live_finding", Boolean, nullable=False),
    Column("rules_version", String(32), nullable=False),
    Column("recipient_changed_at", String(20), index=True),  # Null again once the finding has lapsed.
    Column("new_recipients", Text, nullable=False),  # JSON: those that the finding is about.
    Column("recipients", Text, nullable=False),  # JSON: the last [network, address] pairs that it named.
    Column("settled_recipients", Text, nullable=False, server_default="[]"),  # JSON: those from before that finding.
    Column("url", AnyText),
    Column("description", AnyText, nullable=False),
    Column("result", Text, nullable=False),  # JSON: the whole result.
    Column("traits", Text),  # JSON: see rules/neighbours/traits.py. Null for an MCP tool.
    Column("marks", Text, nullable=False, server_default="[]"),  # JSON: what the rules across listings found.
    Column("seller", String(253)),  # The host's registrable domain.
    Index("ix_listings_seller", "seller", "id"),
)

IS_DECIDING_ENTRY = (entries.c.listing_id == listings.c.id) & (entries.c.source_id == listings.c.source_id)

# When each seller was first seen with a domain, name, description or address: see rules/neighbours/. None is deleted.
sightings = Table(
    "sightings",
    metadata,
    Column("key", String(24), primary_key=True),
    Column("address", String(200), primary_key=True),  # Empty for any other trait.
    Column("seller", String(253), primary_key=True),  # Empty for listings that have none.
    Column("sync", BigInteger, nullable=False),
    Column("at", String(20), nullable=False),
    Column("listed", Boolean, nullable=False),
    Column("stamp", BigInteger, nullable=False),  # Of the run of those rules that last changed it.
    Index("ix_sightings_seller", "seller", "address"),
)

# One row: the `revision` up to which the rules across listings have seen the rows.
neighbour_state = Table(
    "neighbour_state",
    metadata,
    Column("revision", BigInteger, primary_key=True, autoincrement=False),
    Column("last_number", Integer, nullable=False, server_default="-1"),  # Later rows arrived since.
)

# The last attempt to read each endpoint, and the last 402 that could be read.
readings = Table(
    "readings",
    metadata,
    Column("listing_id", String(32), primary_key=True),
    Column("state", String(32), nullable=False),
    Column("status", Integer),
    Column("checked_at", String(20)),
    Column("terms_at", String(20)),
    Column("recipient_streak", Integer, nullable=False),  # Readable 402s in a row that each named a new recipient.
    Column("packed_terms", LargeBinary),
    Column("cause", AnyText),  # Why the last attempt failed.
)

overrules = Table(
    "overrules",
    metadata,
    Column("listing_id", String(32), primary_key=True),
    Column("finding_key", String(32), primary_key=True),  # Of the rule, the pointer and `is_live`.
    Column("rule", String(64), nullable=False),
    Column("pointer", AnyText, nullable=False),
    Column("is_live", Boolean, nullable=False),
    Column("severity", String(16), nullable=False),
    Column("part_digest", String(32), nullable=False),
    Column("reason", AnyText, nullable=False),
    Column("at", String(20), nullable=False),
)

# What the operator withheld, as it stood then. Other rows at that endpoint or with that text are withheld too.
withholdings = Table(
    "withholdings",
    metadata,
    Column("listing_id", String(32), primary_key=True),
    Column("seller", String(253), nullable=False, index=True),  # Empty for a listing that has none.
    Column("packed", LargeBinary, nullable=False),
)

# A listing stopped naming a wallet. Its changes up to `last_change` stay in that wallet's feed.
former_wallets = Table(
    "former_wallets",
    metadata,
    Column("wallet", AnyText, primary_key=True),
    Column("listing_id", String(32), primary_key=True, index=True),
    Column("last_change", BigInteger, primary_key=True),
)

changes = Table(
    "changes",
    metadata,
    Column("number", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("listing_id", String(32), nullable=False),
    Column("at", String(20), nullable=False),
    Column("field", String(16), nullable=False),
    Column("cause", String(16), nullable=False),
    Column("worsened", Boolean, nullable=False),
    Column("before", AnyText),
    Column("after", AnyText),
    Column("findings", Text),  # JSON: those that made it one for the worse.
    Column("was_on_mainnet", Boolean, nullable=False, server_default=false()),  # Just before it or just after.
    Column("option", AnyText),  # Of a price: the options that it is about.
    Index("ix_changes_listing_id", "listing_id", "field"),
    Index("ix_changes_field", "field", "number"),
    Index("ix_changes_worsened", "worsened", "number"),
)
