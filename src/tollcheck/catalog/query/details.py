"""Turns stored rows into whole results with their source, history and overrules."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, select

from tollcheck.catalog.records import Cause, Change, Detail, Field, PublicOverrule, SourceStatus, SyncState
from tollcheck.catalog.rows.endpoints import endpoint_of, rows_covering, scheme_of
from tollcheck.catalog.rows.withholding import withheld_change, withheld_option
from tollcheck.chains.tokens import format_usd
from tollcheck.db.facets.tables import facets
from tollcheck.db.packing import unpack
from tollcheck.db.tables import changes, entries, listings, overrules, readings, sources
from tollcheck.listing.reader import read_listing
from tollcheck.listing.shapes import Listing, Option
from tollcheck.result import Finding, Result
from tollcheck.sources.source import is_file

WHOLE_ROWS = select(listings, *facets.c["imitates", "highest_usd"]).outerjoin(
    facets, facets.c.number == listings.c.number
)


def stored_result(result_json: str) -> Result:
    return Result.from_dict(json.loads(result_json))


def source_status(row: Row[Any]) -> SourceStatus:
    return SourceStatus(
        name=row.name,
        last_complete_at=row.last_complete_at,
        last_attempt_at=row.last_attempt_at,
        last_count=row.last_count,
        last_was_partial=row.last_error is not None,
        state=_outcome(row),
        id=row.id,
        is_file=is_file(row.location),
        stated_rows=row.stated_rows,
        data_at=row.data_at,
    )


def _outcome(source: Row[Any]) -> SyncState:
    if source.last_attempt_at is None:
        return SyncState.CUT_OFF
    if source.last_error is None:
        return SyncState.COMPLETE
    if source.last_count:
        return SyncState.PARTIAL
    return SyncState.EMPTY if source.last_error == "it holds no listings" else SyncState.FAILED


def change_from(row: Row[Any], withheld: bool) -> Change:
    findings = tuple(map(Finding.from_dict, json.loads(row.findings or "[]")))
    field, cause = Field(row.field), Cause(row.cause)
    change = Change(row.number, row.at, field, row.before, row.after, cause, row.worsened, findings, row.option)
    return withheld_change(change) if withheld else change


def stored_listing(connection: Connection, listing_id: str, source_id: int) -> Listing:
    """The listing as one source gave it, withheld or not."""
    packed = select(entries.c.packed).where(entries.c.listing_id == listing_id, entries.c.source_id == source_id)
    return read_listing(unpack(connection.execute(packed).scalar_one()))


def details_of(
    connection: Connection,
    rows: Sequence[Row[Any]],
    *,
    with_listings: bool,
    history_limit: int | None = None,
    history_before: int | None = None,
) -> list[Detail]:
    """`rows` come from `WHOLE_ROWS`. Give a `history_limit` for one row only."""
    withheld = {row.id: row.withheld for row in rows}
    statuses = {source.id: source_status(source) for source in connection.execute(select(sources))}
    history = defaultdict(list)
    one_past_limit = None if history_limit is None else history_limit + 1
    told = select(changes).where(changes.c.listing_id.in_(withheld)).order_by(changes.c.number.desc())
    if history_before is not None:
        told = told.where(changes.c.number < history_before)
    for change in connection.execute(told.limit(one_past_limit)):
        history[change.listing_id].append(change_from(change, withheld[change.listing_id]))
    overruled = defaultdict(list)
    for one in connection.execute(
        select(overrules).where(overrules.c.listing_id.in_(withheld)).order_by(*overrules.c["at", "rule", "pointer"])
    ):
        pointer = "" if withheld[one.listing_id] else one.pointer
        overruled[one.listing_id].append(PublicOverrule(one.rule, pointer, one.reason, one.at))

    details = []
    for row in rows:
        listing = stored_listing(connection, row.id, row.source_id) if with_listings else None
        live_402 = _live_402(connection, row) if with_listings else None
        cut = [] if history_limit is None else history[row.id][history_limit:]
        details.append(
            Detail(
                result=stored_result(row.result),
                source=statuses[row.source_id],
                seller=row.seller,
                imitates=row.imitates,
                highest_usd=None if row.highest_usd is None else format_usd(row.highest_usd),
                first_seen_at=row.first_seen_at,
                delisted_at=row.delisted_at,
                withheld=row.withheld,
                history=history[row.id][:history_limit],
                history_next=cut[0].number + 1 if cut else None,
                overrules=overruled[row.id],
                listing=None if row.withheld else listing,
                live_402=None if row.withheld else live_402,
                options=_public_options(listing, row.withheld),
                live_options=_public_options(live_402, row.withheld),
                twin=_twin(connection, row.url) if with_listings and row.url else None,
            )
        )
    return details


def _twin(connection: Connection, url: str) -> Result | None:
    for other in rows_covering(connection, url):
        if (
            not other.delisted_at
            and endpoint_of(other.url) == endpoint_of(url)
            and scheme_of(other.url) != scheme_of(url)
        ):
            return stored_result(connection.execute(select(listings.c.result).filter_by(id=other.id)).scalar_one())
    return None


def _public_options(listing: Listing | None, withheld: bool) -> list[Option]:
    return [withheld_option(option) if withheld else option for option in (listing.options if listing else ())]


def _live_402(connection: Connection, row: Row[Any]) -> Listing | None:
    packed = connection.scalar(select(readings.c.packed_terms).where(readings.c.listing_id == row.id))
    return read_listing(unpack(packed), url=row.url) if packed else None
