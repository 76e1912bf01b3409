"""First sightings for a store that has none, worked out from its rows and their history."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cache
from typing import Any

from sqlalchemy import Connection, Row, text

from tollcheck.chains.addresses import canonical
from tollcheck.db.packing import unpack
from tollcheck.listing.reader import read_listing
from tollcheck.rules.neighbours.traits import (
    Trait,
    Traits,
    address_trait,
    domain_trait,
    storable_address,
    text_key,
    traits_of,
)

_FIELDS = ("name", "description", "recipient")
# Such a store did not number its syncs. Their times stand in, set back so that all come before the first numbered one.
_SECONDS_SET_BACK = 2**40
_HISTORY = text(
    "SELECT listing_id, field, at, before, after FROM changes WHERE field IN ('name', 'description', 'recipient') "
    "ORDER BY number"
)
_ROWS = text(
    "SELECT id, coalesce(seller, '') AS seller, first_seen_at, packed FROM listings "
    "JOIN entries ON listing_id = id AND entries.source_id = listings.source_id "
    "WHERE surface = 'x402' AND replaced_by IS NULL"
).execution_options(yield_per=200)
# From the first arrival of each sync to its last. A row that moved or came back no longer tells its sync.
_SPANS_OF_SYNCS = text(
    "SELECT min(first_seen_at), max(first_seen_at) FROM listings "
    "JOIN entries ON listing_id = id AND entries.source_id = listings.source_id "
    "WHERE id NOT IN (SELECT listing_id FROM changes WHERE field IN ('status', 'source', 'method') "
    "AND before IS NOT NULL) GROUP BY entries.source_id, added_round"
)
_INSERT = text(
    "INSERT INTO sightings (key, address, seller, sync, at, listed, stamp) "
    "VALUES (:key, :address, :seller, :sync, :at, false, -1)"
)


def add_first_sightings(connection: Connection) -> None:
    """The next sync marks those that are still listed."""
    history: dict[tuple[str, str], list[Row[Any]]] = defaultdict(list)
    for change in connection.execute(_HISTORY):
        history[change.listing_id, change.field].append(change)

    first_at: dict[tuple[str, Trait], str] = {}
    for row in connection.execute(_ROWS):
        traits = traits_of(read_listing(unpack(row.packed)))
        dated = [(domain_trait(row.seller), row.first_seen_at)]
        for field in _FIELDS:
            dated += _dated(field, traits, row.first_seen_at, history.get((row.id, field), ()))
        for trait, at in dated:
            if row.seller or trait.address:
                first_at[row.seller, trait] = min(at, first_at.get((row.seller, trait), at))

    spans = connection.execute(_SPANS_OF_SYNCS).all()

    @cache
    def sync_at(at: str) -> int:
        start = min((start for start, end in spans if start <= at <= end), default=at)
        return int(datetime.fromisoformat(start).timestamp()) - _SECONDS_SET_BACK

    if first_at:
        values = [{"seller": one[0], "sync": sync_at(at), "at": at} | one[1]._asdict() for one, at in first_at.items()]
        connection.execute(_INSERT, values)
    connection.execute(text("INSERT INTO neighbour_state SELECT -1, coalesce(max(number), -1) FROM listings"))


def _dated(field: str, traits: Traits, arrived_at: str, history: Sequence[Row[Any]]) -> Iterator[tuple[Trait, str]]:
    """History cuts a long text short, so a present value that it does not hold came with the last change."""
    if history:
        yield from ((trait, arrived_at) for trait in _traits_in(field, history[0].before))
    for change in history:
        yield from ((trait, change.at) for trait in _traits_in(field, change.after))
    present = {
        "name": [Trait(traits.name)] if traits.name else [],
        "description": [Trait(key) for key, _, _ in traits.descriptions],
        "recipient": list(map(address_trait, traits.recipients)),
    }
    yield from ((trait, history[-1].at if history else arrived_at) for trait in present[field])


def _traits_in(field: str, stored: bytes | None) -> list[Trait]:
    value = (stored or b"").decode(errors="surrogatepass")
    if field == "recipient":
        return [address_trait(storable_address(canonical("unknown", line))) for line in value.splitlines()]
    key = text_key(field, value)
    return [Trait(key)] if key else []
