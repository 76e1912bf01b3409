"""The tables of the live run. All that keeps a promise across crashes and workers is here, and none of it in DBOS.

A time that is computed with is in seconds since 1970, by the database's clock.
"""

from sqlalchemy import Boolean, Column, Double, Index, Integer, LargeBinary, String, Table, Text, false, true

from tollcheck.db.tables import AnyText, metadata

runs = Table(
    "live_runs",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("weekly", Boolean, nullable=False),  # Otherwise it reads one URL at its seller's request.
    Column("started_at", String(20), nullable=False),
    Column("finished_at", String(20)),
    Column("not_eligible", Integer, nullable=False),  # Listings that have no row in `attempts`.
    # A weekly run counts once a host has answered. One that ends without counting has failed on our side.
    Column("counted", Boolean, nullable=False, server_default=true()),
)

run_hosts = Table(
    "live_run_hosts",
    metadata,
    Column("run_id", Integer, primary_key=True),
    Column("host", String(253), primary_key=True),
    Column("domain", String(253), nullable=False),
    Column("priority", Integer, nullable=False),  # Requests that its domain still has to make, from this host on.
    Column("planned", Integer, nullable=False),
    Column("asked", Integer, nullable=False),
    Column("slow_downs", Integer, nullable=False),
    Column("timeouts_in_a_row", Integer, nullable=False),
    Column("started", Boolean, nullable=False),
    Column("finished", Boolean, nullable=False),
    Column("tried", Boolean, nullable=False, server_default=false()),  # It has been given a turn to be asked.
)

# One row for each eligible listing. Listings that come to the same request share a place.
attempts = Table(
    "live_attempts",
    metadata,
    Column("run_id", Integer, primary_key=True),
    Column("listing_id", String(32), primary_key=True),
    Column("host", String(253), nullable=False),
    Column("place", Integer, nullable=False),  # In its host's queue.
    Column("url", Text, nullable=False),
    Column("asked", Boolean, nullable=False),  # Set before the request leaves.
    Column("last_asked_at", Double, nullable=False),  # Carried from run to run, and 0 for never.
    Column("state", String(32)),
    Column("cause", AnyText),
    Index("ix_live_attempts_place", "run_id", "host", "place"),
    Index("ix_live_attempts_state", "run_id", "state"),
)

# An origin's robots.txt while its host is in progress. With neither `redirect_url` nor `body`, a request is out.
robots_files = Table(
    "live_robots_files",
    metadata,
    Column("run_id", Integer, primary_key=True),
    Column("host", String(253), primary_key=True),
    Column("port", Integer, primary_key=True),
    Column("requests", Integer, nullable=False),
    Column("asked_at", Double, nullable=False),
    Column("redirect_url", Text),
    Column("body", LargeBinary),
)

# By registrable domain, and shared by all runs.
paces = Table(
    "live_paces",
    metadata,
    Column("domain", String(253), primary_key=True),
    Column("not_before", Double, nullable=False),
    Column("holder", String(32), nullable=False),  # The latest claim. No earlier one may send.
)

# Hosts that asked for a longer wait than a run gives.
pauses = Table(
    "live_pauses",
    metadata,
    Column("host", String(253), primary_key=True),
    Column("until", Double, nullable=False),
)

# The processes that take jobs, by their DBOS executor id.
workers = Table(
    "live_workers",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("seen_at", Double, nullable=False),
    Column("queues", Text, nullable=False, server_default=""),  # Names, with spaces between.
)

optouts = Table(
    "live_optouts",
    metadata,
    Column("host", String(253), primary_key=True),
    Column("added_at", String(20), nullable=False),
)
