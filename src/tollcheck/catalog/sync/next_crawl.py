"""Tells when a file is a later crawl of what an earlier file held, such as tuesday.json after monday.json."""

from collections.abc import Collection
from pathlib import Path

from tollcheck.catalog.rows.content import content_digest
from tollcheck.catalog.sync.source_records import SourceRecord, listed_by, sources_in_use
from tollcheck.db.store import Store
from tollcheck.listing.reader import read_listing
from tollcheck.sources.source import Source, is_file


def earlier_crawls(store: Store, location: str, named: Collection[str]) -> list[SourceRecord]:
    """The earlier files that are not `named`, where each of the two holds over half of the other's rows."""
    # This reads the file once more than the sync does, which a pipe does not allow.
    if not is_file(location) or not Path(location).is_file():
        return []
    earlier = []
    for source in sources_in_use(store):
        if source.location == location:
            break
        if is_file(source.location) and source.location not in named:
            earlier.append(source)
    if not earlier:
        return []
    listed = {source: listed_by(store, source) for source in earlier}
    known = {digest: listing_id for rows in listed.values() for listing_id, digest in rows.items()}
    held = {known.get(content_digest(item)) or read_listing(item).id for item in Source(location)}
    return [source for source, rows in listed.items() if 2 * len(held & rows.keys()) > max(len(held), len(rows))]
