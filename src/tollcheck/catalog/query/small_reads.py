"""Reads many rows a few at a time, so that a slow reader holds neither a connection nor much memory."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import ColumnElement, Row, Select, case, func

from tollcheck.db.store import Store
from tollcheck.db.tables import listings

_ROWS_PER_READ = 50
_MAX_SHARED_READ_BYTES = 8192


def rows_in_order(
    store: Store, columns: Select[Any], large: ColumnElement[Any], numbers: list[int]
) -> Iterator[Row[Any]]:
    """`large` is a column of any size, which the rows get as `large`. A row in which it is big is read alone."""
    columns = columns.add_columns(listings.c.number)
    if_small = columns.add_columns(case((func.length(large) <= _MAX_SHARED_READ_BYTES, large)).label("large"))
    whole = columns.add_columns(large.label("large"))

    def read(rows: Select[Any], wanted: list[int]) -> dict[int, Row[Any]]:
        with store.read() as connection:
            return {row.number: row for row in connection.execute(rows.where(listings.c.number.in_(wanted))).all()}

    for start in range(0, len(numbers), _ROWS_PER_READ):
        batch = numbers[start : start + _ROWS_PER_READ]
        found = read(if_small, batch)
        for number in filter(found.__contains__, batch):
            yield from read(whole, [number]).values() if found[number].large is None else [found[number]]
