"""The catalog: sources, listings, readings, overrules and history."""

import uuid
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_ID = sa.String(32)
_TIME = sa.String(20)


def _required(name: str, kind: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, **options)


def upgrade() -> None:
    state = op.create_table(
        "catalog_state", _required("instance", _ID, primary_key=True), _required("revision", sa.BigInteger)
    )
    op.bulk_insert(state, [{"instance": uuid.uuid4().hex, "revision": 0}])
    op.create_table(
        "sources",
        _required("id", sa.Integer, primary_key=True, autoincrement=False),
        _required("location", sa.LargeBinary),
        _required("name", sa.LargeBinary),
        _required("dropped", sa.Boolean),
        _required("complete_syncs", sa.Integer),
        sa.Column("last_complete_at", _TIME),
        sa.Column("last_attempt_at", _TIME),
        sa.Column("last_count", sa.Integer),
        sa.Column("last_error", sa.LargeBinary),
    )
    op.create_table(
        "entries",
        _required("listing_id", _ID, primary_key=True),
        _required("source_id", sa.Integer, primary_key=True),
        _required("url_key", _ID),
        _required("digest", _ID),
        _required("added_round", sa.Integer),
        sa.Column("missing_round", sa.Integer),
        _required("gone", sa.Boolean),
        _required("packed", sa.LargeBinary),
    )
    op.create_table(
        "listings",
        _required("number", sa.Integer, primary_key=True, autoincrement=False),
        _required("id", _ID, unique=True),
        _required("revision", sa.BigInteger, index=True),
        _required("surface", sa.String(8)),
        _required("source_id", sa.Integer),
        _required("first_seen_at", _TIME),
        sa.Column("delisted_at", _TIME),
        sa.Column("replaced_by", _ID),
        _required("withheld", sa.Boolean),
        _required("testnet_only", sa.Boolean),
        sa.Column("host", sa.String(253), index=True),
        sa.Column("route_key", _ID, index=True),
        _required("live_eligible", sa.Boolean),
        _required("has_live_finding", sa.Boolean),
        _required("rules_version", sa.String(32)),
        sa.Column("recipient_changed_at", _TIME, index=True),
        _required("new_recipients", sa.Text),
        _required("recipients", sa.Text),
        _required("facets", sa.Text),
        _required("search_text", sa.LargeBinary),
        sa.Column("url", sa.LargeBinary),
        _required("description", sa.LargeBinary),
        _required("result", sa.Text),
    )
    op.create_table(
        "readings",
        _required("listing_id", _ID, primary_key=True),
        _required("state", sa.String(32)),
        sa.Column("status", sa.Integer),
        sa.Column("checked_at", _TIME),
        sa.Column("terms_at", _TIME),
        _required("recipient_streak", sa.Integer),
        sa.Column("packed_terms", sa.LargeBinary),
    )
    op.create_table(
        "overrules",
        _required("listing_id", _ID, primary_key=True),
        _required("finding_key", _ID, primary_key=True),
        _required("rule", sa.String(64)),
        _required("pointer", sa.LargeBinary),
        _required("is_live", sa.Boolean),
        _required("severity", sa.String(16)),
        _required("part_digest", _ID),
        _required("reason", sa.LargeBinary),
        _required("at", _TIME),
    )
    op.create_table(
        "changes",
        _required("number", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        _required("listing_id", _ID, index=True),
        _required("at", _TIME),
        _required("field", sa.String(16)),
        _required("cause", sa.String(16)),
        _required("worsened", sa.Boolean),
        sa.Column("before", sa.LargeBinary),
        sa.Column("after", sa.LargeBinary),
    )
    op.create_index("ix_changes_field", "changes", ["field", "number"])
