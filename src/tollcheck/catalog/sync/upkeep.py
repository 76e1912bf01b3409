"""Brings stored answers up to date with the rules and the clock. It needs no source and no network."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace

from sqlalchemy import func, select

from tollcheck.catalog.records import Cause
from tollcheck.catalog.rows.answer import watch_cutoff
from tollcheck.catalog.rows.editing import ROWS_PER_EDIT, edit_rows, in_batches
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
    outdated = (listings.c.rules_version != rules_version()) & listings.c.replaced_by.is_(None)
    with store.read() as connection:
        total = connection.execute(select(func.count()).where(outdated)).scalar_one()
    if not total:
        return 0
    waiting: deque[tuple[str, str]] = deque()

    def items() -> Iterator[RawItem]:
        columns = listings.c.number, listings.c.id, entries.c.digest, entries.c.packed
        rows = select(*columns).join(entries, IS_DECIDING_ENTRY).where(outdated).order_by(listings.c.number)
        after = -1
        while True:
            with store.read() as connection:
                page = connection.execute(rows.where(listings.c.number > after).limit(ROWS_PER_EDIT)).all()
            if not page:
                return
            after = page[-1].number
            for row in page:
                waiting.append((row.id, row.digest))
                yield unpack(row.packed)

    done = 0
    for batch in in_batches((*waiting.popleft(), findings) for findings in map_items(_findings, items())):
        with edit_rows(store, [listing_id for listing_id, _, _ in batch], Cause.RULES) as edit:
            for listing_id, digest, findings in batch:
                row = edit.rows[listing_id]
                row.scored = digest, findings
                row.entries = {source_id: _at_its_place(entry) for source_id, entry in row.entries.items()}
        done += len(batch)
        progress(done, total)
    return done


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
