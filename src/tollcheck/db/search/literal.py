"""Finds a literal part of a text, of any length.

A trigram index finds nothing shorter than three letters, and on PostgreSQL it is an extension. So each text has some
masks, with a bit set for each byte and each pair of bytes in it, and only texts that have a query's bits are read.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from zlib import crc32

from sqlalchemy import ColumnElement, Connection, Table, func

MASK_NAMES = [f"mask_{number}" for number in range(8)]
_BITS_PER_MASK = 63
# Each test costs a tenth of reading the text, and further ones rule out little.
_MASKS_TESTED = 4
# UTF-8 never holds the byte 255, so moving every byte up by one frees 0 to part the fields.
_ONE_UP = bytes([*range(1, 256), 255])


def search_form(fields: Iterable[str]) -> bytes:
    """Caseless, and such that no query matches across two fields. It sorts as its first field does."""
    return b"\0".join(field.casefold().encode(errors="surrogatepass").translate(_ONE_UP) for field in fields)


def masks_of(text: bytes) -> dict[str, int]:
    bits = sum(1 << place for place in set(map(_place, {*zip(text), *pairwise(text)})))
    return {name: (bits >> number * _BITS_PER_MASK) % 2**_BITS_PER_MASK for number, name in enumerate(MASK_NAMES)}


def holds_text(connection: Connection, table: Table, text: str) -> ColumnElement[bool]:
    position = func.instr if connection.dialect.name == "sqlite" else func.pg_catalog.position
    return position(table.c.search_text, search_form([text])) > 0


def may_hold_text(table: Table, text: str) -> Iterator[ColumnElement[bool]]:
    masks = sorted(masks_of(search_form([text])).items(), key=lambda mask: -mask[1].bit_count())
    return (table.c[name].bitwise_and(bits) == bits for name, bits in masks[:_MASKS_TESTED] if bits)


@cache
def _place(one_or_two_bytes: tuple[int, ...]) -> int:
    return crc32(bytes(one_or_two_bytes)) % (len(MASK_NAMES) * _BITS_PER_MASK)
