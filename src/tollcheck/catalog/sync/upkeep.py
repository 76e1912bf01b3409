"""Brings stored answers up to date with the rules and the clock. It needs no source and no network."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import tee
from typing import Any

from sqlalchemy import Row, select

from tollcheck.catalog.records import Cause
from tollcheck.catalog.rows.answer import watch_cutoff
from tollcheck.catalog.rows.editing import edit_rows, in_batches
from tollcheck.catalog.rows.endpoints import place_key
from tollcheck.catalog.rows.row import Entry
from tollcheck.catalog.sync.intake import Progress
from tollcheck.db.packing import unpack
from tollcheck.db.store import Store
from tollcheck.db.tables import IS_DECIDING_ENTRY, entries, listings
from tollcheck.listing.reader import read_listing
from tollcheck.listing.shapes import RawItem
from tollcheck.result import Finding
from tollcheck.scoring.score import findings_in
from tollcheck.scoring.version import rules_version
from tollcheck.scoring.workers import map_items


def rescore_outdated(store: Store, progress: Progress) -> int:
    """Scores again, from the stored listings, each row that other rules scored. Gives how many."""
    outdated = select(listings.c.id).where(
        listings.c.rules_version != rules_version(), listings.c.replaced_by.is_(None)
    )
    with store.read() as connection:
        listing_ids = connection.scalars(outdated.order_by(listings.c.number)).all()
    rows, ahead = tee(_deciding_entries(store, listing_ids))
    done = 0
    for batch in in_batches(zip(map_items(_findings, (unpack(row.packed) for row in ahead)), rows, strict=True)):
        with edit_rows(store, [stored.id for _, stored in batch], Cause.RULES) as edit:
            for findings, stored in batch:
                row = edit.rows[stored.id]
                row.scored = stored.digest, findings
                row.entries = {source_id: _at_its_place(entry) for source_id, entry in row.entries.items()}
        done += len(batch)
        progress(done, len(listing_ids))
    return done


def _deciding_entries(store: Store, listing_ids: Iterable[str]) -> Iterator[Row[Any, Any, Any]]:
    stored = select(listings.c.id, entries.c.digest, entries.c.packed).join(entries, IS_DECIDING_ENTRY)
    for batch in in_batches(listing_ids):
        with store.read() as connection:
            rows = connection.execute(stored.where(listings.c.id.in_(batch)).order_by(listings.c.number)).all()
        yield from rows


def lapse_recipient_changes(store: Store) -> None:
    with store.read() as connection:
        lapsed = select(listings.c.id).where(listings.c.recipient_changed_at <= watch_cutoff(store.now()))
        listing_ids = connection.scalars(lapsed).all()
    for batch in in_batches(listing_ids):
        with edit_rows(store, batch, Cause.LISTING):
            pass  # Saving a row works out its answer afresh.


def _at_its_place(entry: Entry) -> Entry:
    """Other rules may have keyed it in another way."""
    key = place_key(entry.listing)
    return entry if entry.url_key == key else replace(entry, url_key=key)


def _findings(item: RawItem) -> list[Finding]:
    return findings_in(read_listing(item))
