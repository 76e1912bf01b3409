"""Runs the rules across listings on the sellers whose rows changed, and on those who share something with them.

They go by `sightings`, the memory of when each seller was first seen with each domain, name, description and address.
Each step can be done again, and only the last one moves the point up to which rows count as seen.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Set
from typing import Any, NamedTuple

from sqlalchemy import Column, Connection, bindparam, false, func, select

from tollcheck.catalog.records import Cause
from tollcheck.catalog.rows.editing import edit_rows, in_batches
from tollcheck.catalog.rows.row import Mark
from tollcheck.db.store import Store
from tollcheck.db.tables import catalog_state, listings, neighbour_state, sightings, sources
from tollcheck.rules.neighbours.bulk import stamped_wordings
from tollcheck.rules.neighbours.copies import IMITATES_SELLER, imitated_seller
from tollcheck.rules.neighbours.neighbourhood import (
    NO_SELLER,
    Neighbourhood,
    NeighbourRule,
    Neighbours,
    Sighting,
    traits_held,
)
from tollcheck.rules.neighbours.traits import Trait, Traits
from tollcheck.rules.registry import run_rules

_VALUES_PER_QUERY = 1000
_NOTHING_SEEN = -1

Arriving = Callable[[Collection[str]], Iterable[tuple[str, str, str]]]
"""Gives the seller, key and address of each trait with one of these keys."""


class _ListedRow(NamedTuple):
    id: str
    traits: Traits
    marks: str


def number_of_next_sync(store: Store) -> int:
    """A partial read may hold a copy and lack its original, so only a complete one makes what follows it later."""
    with store.read() as connection:
        return 1 + (connection.scalar(select(func.sum(sources.c.complete_syncs))) or 0)


def mark_neighbours(store: Store, sync: int, cause: Cause) -> None:
    """Call it under the sync lock, with the number of the sync that made the changes."""
    with store.read() as connection:
        seen_revision, last_seen_number = connection.execute(select(neighbour_state)).one()
        revised = select(listings.c.seller).where(listings.c.revision > seen_revision)
        changed = {seller or NO_SELLER for seller in connection.scalars(revised)}
    if not changed:
        return
    stamp = seen_revision + 1
    for sellers in in_batches(sorted(changed)):
        rows = _listed_rows(store, sellers)
        held = {one: traits_held(one, (row.traits for row in rows[one])) if rows[one] else set() for one in sellers}
        with edit_rows(store, (), cause) as edit:
            _record_sightings(edit.connection, held, sync, edit.now, stamp)
    if seen_revision != _NOTHING_SEEN:  # Otherwise every seller is among them already.
        with store.read() as connection:
            changed |= _sellers_sharing_a_change(connection, changed, stamp)
    for batch in in_batches(_outdated_marks(store, changed, sync)):
        with edit_rows(store, dict(batch), cause) as edit:
            for listing_id, marks in batch:
                edit.rows[listing_id].marks = marks
            edit.amend_arrivals(after_number=last_seen_number)
    with store.write() as connection:
        revision = select(catalog_state.c.revision).scalar_subquery()
        last_number = select(func.max(listings.c.number)).scalar_subquery()
        connection.execute(neighbour_state.update().values(revision=revision, last_number=last_number))


def neighbourhood(store: Store, sync: int, arriving: Arriving = lambda keys: ()) -> Neighbourhood:
    """The stored sightings, and those that a sync is about to add."""
    now = store.now()

    def fetch(keys: Collection[str]) -> Iterable[Sighting]:
        found = {one: Sighting(sync, *one, now, listed=True) for one in arriving(keys)}
        with store.read() as connection:
            for stored in map(
                Sighting._make, _where_in(connection, sightings.c[Sighting._fields], sightings.c.key, keys)
            ):
                one = stored.seller, stored.key, stored.address
                found[one] = stored._replace(listed=True) if one in found else stored
        return found.values()

    with store.read() as connection:
        of_other_sync = connection.scalar(select(sightings.c.sync).where(sightings.c.sync != sync).limit(1))
    return Neighbourhood(fetch, has_past=of_other_sync is not None)


def marks_on_arrival(around: Neighbourhood, arrivals: Mapping[str, tuple[str, Traits]]) -> dict[str, list[Mark]]:
    """By id, from each one's seller and traits. Whether it is one of a bulk is known only once all are stored."""
    around.prepare({seller for seller, _ in arrivals.values()}, (traits for _, traits in arrivals.values()))
    return {key: list(_marks(Neighbours(*one, around, is_stamped=False))) for key, one in arrivals.items()}


def _outdated_marks(store: Store, sellers: Collection[str], sync: int) -> Iterator[tuple[str, list[Mark]]]:
    """A delisted row keeps its marks, since the guard still asks for it."""
    around = neighbourhood(store, sync)
    for batch in in_batches(sorted(sellers)):
        by_seller = _listed_rows(store, batch)
        around.prepare(batch, (row.traits for rows in by_seller.values() for row in rows))
        for seller, rows in by_seller.items():
            stamped = stamped_wordings([row.traits.wording for row in rows])
            for row in rows:
                marks = list(_marks(Neighbours(seller, row.traits, around, row.traits.wording in stamped)))
                if json.dumps(marks) != row.marks:
                    yield row.id, marks


def _marks(listing: Neighbours) -> Iterator[Mark]:
    for found in run_rules(NeighbourRule, listing):
        imitates = imitated_seller(listing) if found.rule == IMITATES_SELLER.id else None
        yield Mark(found.rule, str(found.severity), found.pointer, found.evidence, imitates)


def _listed_rows(store: Store, sellers: Collection[str]) -> dict[str, list[_ListedRow]]:
    theirs = listings.c.seller.in_(sellers) | (listings.c.seller.is_(None) if NO_SELLER in sellers else false())
    listed = listings.c.delisted_at.is_(None) & listings.c.replaced_by.is_(None) & listings.c.traits.is_not(None)
    rows = defaultdict(list)
    with store.read() as connection:
        found = connection.execute(select(*listings.c["seller", "id", "traits", "marks"]).where(theirs, listed)).all()
    for seller, listing_id, traits, marks in found:
        rows[seller or NO_SELLER].append(_ListedRow(listing_id, Traits.from_json(traits), marks))
    return rows


def _record_sightings(connection: Connection, held: Mapping[str, Set[Trait]], sync: int, now: str, stamp: int) -> None:
    """`held` is all that each of some sellers lists now. Sightings that this changes get `stamp`."""
    known, flips = set(), []
    for seller, key, address, listed in _where_in(
        connection, sightings.c["seller", "key", "address", "listed"], sightings.c.seller, held
    ):
        known.add((seller, key, address))
        if listed != ((key, address) in held[seller]):
            flips.append({"the_seller": seller, "the_key": key, "the_address": address, "listed": not listed})
    if flips:
        one = [sightings.c[name] == bindparam(f"the_{name}") for name in ("seller", "key", "address")]
        connection.execute(sightings.update().where(*one).values(stamp=stamp), flips)
    new = ((seller, *trait) for seller, traits in held.items() for trait in traits)
    if values := [Sighting(sync, *one, now, True)._asdict() | {"stamp": stamp} for one in new if one not in known]:
        connection.execute(sightings.insert(), values)


def _sellers_sharing_a_change(connection: Connection, sellers: Collection[str], stamp: int) -> set[str]:
    """Those who share a key with a sighting of these sellers that has this stamp."""
    stamps = _where_in(connection, sightings.c["key", "stamp"], sightings.c.seller, sellers)
    keys = {key for key, its_stamp in stamps if its_stamp == stamp}
    return {seller for (seller,) in _where_in(connection, [sightings.c.seller], sightings.c.key, keys)}


def _where_in(
    connection: Connection, columns: Iterable[Any], column: Column[str], values: Iterable[str]
) -> Iterator[Any]:
    for batch in in_batches(values, _VALUES_PER_QUERY):
        yield from connection.execute(select(*columns).where(column.in_(batch))).all()
