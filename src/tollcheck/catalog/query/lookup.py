"""Finds the stored listings that stand for a requested URL: by host, port and path, however they are spelled."""

from collections.abc import Iterator

from sqlalchemy import Connection, bindparam, exists, select

from tollcheck.catalog.query.details import stored_402, stored_result
from tollcheck.catalog.rows.endpoints import rows_at
from tollcheck.db.lazy_reader import LazyReader
from tollcheck.db.packing import unpack
from tollcheck.db.tables import IS_DECIDING_ENTRY, entries, listings, overrules
from tollcheck.listing.reader import read_listing
from tollcheck.listing.shapes import Listing
from tollcheck.rules.registry import run_rules
from tollcheck.rules.rule import LivePair, LiveRule
from tollcheck.scoring.catalog_match import CatalogMatch, overrule_key
from tollcheck.scoring.score import findings_in

# Built once, because building a statement takes longer than running it, and a payment waits for it.
_STORED = (
    select(listings.c.id, listings.c.result, entries.c.packed)
    .add_columns(exists().where(overrules.c.listing_id == listings.c.id).label("has_overrules"))
    .join_from(listings, entries, IS_DECIDING_ENTRY)
    .where(listings.c.number == bindparam("number"))
)


def matching(connection: Connection, requested_url: str) -> list[CatalogMatch]:
    """A withheld row's listing is given whole, for its terms: show only its result."""
    return [_match(connection, row.number) for row in rows_at(connection, requested_url)]


def _match(connection: Connection, number: int) -> CatalogMatch:
    row = connection.execute(_STORED, {"number": number}).one()
    listing = read_listing(unpack(row.packed))
    overruled = frozenset(_overruled(connection, row.id, listing) if row.has_overrules else ())
    return CatalogMatch(listing, stored_result(row.result), overruled)


def _overruled(connection: Connection, listing_id: str, listing: Listing) -> Iterator[str]:
    """A stored result leaves overruled findings out, so they are found again here."""
    places = select(*overrules.c["rule", "pointer", "is_live"]).where(overrules.c.listing_id == listing_id)
    overruled = set(map(tuple, connection.execute(places)))
    subjects = [(listing, False, findings_in(listing))]
    if live := stored_402(connection, listing_id, listing.url):
        subjects.append((live, True, findings_in(live) + run_rules(LiveRule, LivePair(listing, live))))
    for subject, is_live, findings in subjects:
        yield from (overrule_key(subject, one) for one in findings if (one.rule, one.pointer, is_live) in overruled)


class LazyStore(LazyReader):
    def matching(self, requested_url: str) -> list[CatalogMatch]:
        """Raises StoreError."""
        with self.read() as connection:
            return matching(connection, requested_url)
