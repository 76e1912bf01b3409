"""First sightings for a store that a release without them filled, worked out from its rows and their history."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cache
from typing import Any

from sqlalchemy import Connection, Row, func, select

from tollcheck.catalog.records import Field
from tollcheck.chains.addresses import canonical
from tollcheck.db.tables import IS_DECIDING_ENTRY, changes, entries, listings
from tollcheck.rules.neighbours.neighbourhood import NO_SELLER, Sighting
from tollcheck.rules.neighbours.traits import Trait, Traits, address_trait, domain_trait, storable_address, text_key

_FIELDS = (Field.NAME, Field.DESCRIPTION, Field.RECIPIENT)
# Such a store did not number its syncs. Their times stand in, set back so that all come before the first numbered one.
_SECONDS_SET_BACK = 2**40
_ROWS_PER_FETCH = 2000


def recollected_sightings(connection: Connection) -> list[Sighting]:
    """None is `listed` yet."""
    history: dict[tuple[str, str], list[Row[Any]]] = defaultdict(list)
    told = select(changes).where(changes.c.field.in_(list(map(str, _FIELDS)))).order_by(changes.c.number)
    for change in connection.execute(told):
        history[change.listing_id, change.field].append(change)

    first_at: dict[tuple[str, Trait], str] = {}
    rows = select(*listings.c["id", "seller", "first_seen_at", "traits"]).where(listings.c.traits.is_not(None))
    for row in connection.execute(
        rows.where(listings.c.replaced_by.is_(None)).execution_options(yield_per=_ROWS_PER_FETCH)
    ):
        seller, traits = row.seller or NO_SELLER, Traits.from_json(row.traits)
        dated = [(domain_trait(seller), row.first_seen_at)]
        for field in _FIELDS:
            dated += _dated(field, traits, row.first_seen_at, history.get((row.id, field), ()))
        for trait, at in dated:
            if seller != NO_SELLER or trait.address:
                first_at[seller, trait] = min(at, first_at.get((seller, trait), at))

    spans = _spans_of_syncs(connection)

    @cache
    def sync_at(at: str) -> int:
        start = min((start for start, end in spans if start <= at <= end), default=at)
        return int(datetime.fromisoformat(start).timestamp()) - _SECONDS_SET_BACK

    return [Sighting(sync_at(at), seller, *trait, at, False) for (seller, trait), at in first_at.items()]


def _dated(field: Field, traits: Traits, arrived_at: str, history: Sequence[Row[Any]]) -> Iterator[tuple[Trait, str]]:
    """History cuts a long text short, so a present value that it does not hold came with the last change."""
    if history:
        yield from ((trait, arrived_at) for trait in _traits_in(field, history[0].before))
    for change in history:
        yield from ((trait, change.at) for trait in _traits_in(field, change.after))
    present = {
        Field.NAME: [Trait(traits.name)] if traits.name else [],
        Field.DESCRIPTION: [Trait(key) for key, _, _ in traits.descriptions],
        Field.RECIPIENT: list(map(address_trait, traits.recipients)),
    }
    yield from ((trait, history[-1].at if history else arrived_at) for trait in present[field])


def _traits_in(field: Field, value: str | None) -> list[Trait]:
    if field is Field.RECIPIENT:
        return [address_trait(storable_address(canonical("unknown", line))) for line in (value or "").splitlines()]
    key = text_key(field, value or "")
    return [Trait(key)] if key else []


def _spans_of_syncs(connection: Connection) -> list[tuple[str, str]]:
    """From the first arrival of each sync to its last. A row that moved or came back no longer tells its sync."""
    resettled = select(changes.c.listing_id).where(
        changes.c.field.in_([str(Field.STATUS), str(Field.SOURCE), str(Field.METHOD)]), changes.c.before.is_not(None)
    )
    spans = (
        select(func.min(listings.c.first_seen_at), func.max(listings.c.first_seen_at))
        .join(entries, IS_DECIDING_ENTRY)
        .where(listings.c.id.not_in(resettled))
        .group_by(entries.c.source_id, entries.c.added_round)
    )
    return [(start, end) for start, end in connection.execute(spans)]
