"""Turns stored rows into whole results with their source, history and overrules."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, select

from tollcheck.catalog.records import Cause, Change, Detail, Field, PublicOverrule, SourceStatus
from tollcheck.catalog.withholding import withheld_change
from tollcheck.db.packing import unpack
from tollcheck.db.tables import changes, entries, overrules, readings, sources
from tollcheck.listing.reader import read_listing
from tollcheck.listing.shapes import Listing
from tollcheck.result import Result


def stored_result(result_json: str) -> Result:
    return Result.from_dict(json.loads(result_json))


def source_status(row: Row[Any]) -> SourceStatus:
    return SourceStatus(row.name, row.last_complete_at, row.last_attempt_at, row.last_count, row.last_error is not None)


def change_from(row: Row[Any], withheld: bool) -> Change:
    change = Change(row.number, row.at, Field(row.field), row.before, row.after, Cause(row.cause), row.worsened)
    return withheld_change(change) if withheld else change


def stored_listing(connection: Connection, listing_id: str, source_id: int) -> Listing:
    """The listing as one source gave it, withheld or not."""
    packed = select(entries.c.packed).where(entries.c.listing_id == listing_id, entries.c.source_id == source_id)
    return read_listing(unpack(connection.execute(packed).scalar_one()))


def details_of(connection: Connection, rows: Sequence[Row[Any]], *, with_listings: bool) -> list[Detail]:
    """`rows` are whole rows of `listings`."""
    withheld = {row.id: row.withheld for row in rows}
    statuses = {source.id: source_status(source) for source in connection.execute(select(sources))}
    history = defaultdict(list)
    for change in connection.execute(
        select(changes).where(changes.c.listing_id.in_(withheld)).order_by(changes.c.number.desc())
    ):
        history[change.listing_id].append(change_from(change, withheld[change.listing_id]))
    overruled = defaultdict(list)
    for one in connection.execute(
        select(overrules).where(overrules.c.listing_id.in_(withheld)).order_by(*overrules.c["at", "rule", "pointer"])
    ):
        pointer = "" if withheld[one.listing_id] else one.pointer
        overruled[one.listing_id].append(PublicOverrule(one.rule, pointer, one.reason, one.at))

    details = []
    for row in rows:
        has_text = with_listings and not row.withheld
        details.append(
            Detail(
                result=stored_result(row.result),
                source=statuses[row.source_id],
                first_seen_at=row.first_seen_at,
                delisted_at=row.delisted_at,
                withheld=row.withheld,
                history=history[row.id],
                overrules=overruled[row.id],
                listing=stored_listing(connection, row.id, row.source_id) if has_text else None,
                live_402=_live_402(connection, row) if has_text else None,
            )
        )
    return details


def _live_402(connection: Connection, row: Row[Any]) -> Listing | None:
    packed = connection.scalar(select(readings.c.packed_terms).where(readings.c.listing_id == row.id))
    return read_listing(unpack(packed), url=row.url) if packed else None
