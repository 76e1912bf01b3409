"""The catalog's memory of when each seller was first seen with each domain, name, description and address."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Set
from itertools import islice
from typing import Any

from sqlalchemy import Column, Connection, bindparam, select

from tollcheck.db.tables import sightings
from tollcheck.rules.neighbours.neighbourhood import Sighting
from tollcheck.rules.neighbours.traits import Trait, address_trait, storable_address

_VALUES_PER_QUERY = 1000
_COLUMNS = sightings.c[Sighting._fields]


def sightings_with(connection: Connection, keys: Iterable[str]) -> Iterator[Sighting]:
    return map(Sighting._make, _where_in(connection, _COLUMNS, sightings.c.key, keys))


def has_other_sync(connection: Connection, sync: int) -> bool:
    return connection.scalar(select(sightings.c.sync).where(sightings.c.sync != sync).limit(1)) is not None


def wallet_sightings(connection: Connection, addresses: Iterable[str]) -> dict[str, dict[str, str]]:
    """When each seller first named each of these canonical addresses, by address and seller. "" is no seller."""
    wanted = {address_trait(storable_address(address)): address for address in addresses}
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for one in sightings_with(connection, {trait.key for trait in wanted}):
        if address := wanted.get(Trait(one.key, one.address)):
            found[address][one.seller] = one.at
    return dict(found)


def first_named(connection: Connection, sellers: Collection[str], addresses: Set[str]) -> dict[tuple[str, str], str]:
    """By seller and address. Of these sellers alone, since thousands may name one address."""
    theirs = select(*sightings.c["seller", "address", "at"]).where(sightings.c.seller.in_(sellers))
    # As a plain column, the address would have the index searched for each seller with each address.
    found = connection.execute(theirs.where(sightings.c.address > "", (sightings.c.address + "").in_(addresses))).all()
    return {(seller, address): at for seller, address, at in found}


def record_sightings(connection: Connection, held: Mapping[str, Set[Trait]], sync: int, now: str, stamp: int) -> None:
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


def sellers_sharing_a_change(connection: Connection, sellers: Collection[str], stamp: int) -> set[str]:
    """Those who share a key with a sighting of these sellers that has this stamp."""
    stamps = _where_in(connection, sightings.c["key", "stamp"], sightings.c.seller, sellers)
    keys = {key for key, its_stamp in stamps if its_stamp == stamp}
    return {seller for (seller,) in _where_in(connection, [sightings.c.seller], sightings.c.key, keys)}


def _where_in(
    connection: Connection, columns: Iterable[Any], column: Column[str], values: Iterable[str]
) -> Iterator[Any]:
    query, remaining = select(*columns).where(column.in_(bindparam("values", expanding=True))), iter(values)
    while batch := list(islice(remaining, _VALUES_PER_QUERY)):
        yield from connection.execute(query, {"values": batch}).all()
