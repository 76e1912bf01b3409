"""Turns stored rows into whole results with their source, history and overrules."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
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
from tollcheck.listing.shapes import Listing
from tollcheck.result import Finding, Result

_SOURCE_COLUMNS = "id", "name", "last_complete_at", "last_attempt_at", "last_count", "stated_rows", "data_at"
WHOLE_ROWS = select(listings, *facets.c["imitates", "highest_usd"]).outerjoin(
    facets, facets.c.number == listings.c.number
)


def stored_result(result_json: str) -> Result:
    return Result.from_dict(json.loads(result_json))


def source_status(row: Row[Any]) -> SourceStatus:
    same = {name: getattr(row, name) for name in _SOURCE_COLUMNS}
    return SourceStatus(**same, last_was_partial=row.last_error is not None, state=_outcome(row))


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

    return [
        Detail(
            result=stored_result(row.result),
            source=statuses[row.source_id],
            highest_usd=None if row.highest_usd is None else format_usd(row.highest_usd),
            history=history[row.id][:history_limit],
            history_next=history[row.id][-1].number + 1 if len(history[row.id]) == one_past_limit else None,
            overrules=overruled[row.id],
            **{name: getattr(row, name) for name in ("seller", "imitates", "first_seen_at", "delisted_at", "withheld")},
        )
        for row in rows
    ]


def with_its_listings(connection: Connection, row: Row[Any], detail: Detail) -> Detail:
    """And with its twin. Of a withheld listing and its 402, only the payment options."""
    listing = stored_listing(connection, row.id, row.source_id)
    live_402 = stored_402(connection, row.id, row.url)
    options, live_options = listing.options, live_402.options if live_402 else []
    detail = replace(detail, twin=_twin(connection, row.url) if row.url else None)
    if row.withheld:
        return replace(
            detail, options=list(map(withheld_option, options)), live_options=list(map(withheld_option, live_options))
        )
    return replace(detail, listing=listing, live_402=live_402, options=options, live_options=live_options)


def stored_402(connection: Connection, listing_id: str, url: str | None) -> Listing | None:
    packed = connection.scalar(select(readings.c.packed_terms).where(readings.c.listing_id == listing_id))
    return read_listing(unpack(packed), url=url) if packed else None


def _twin(connection: Connection, url: str) -> Result | None:
    for other in rows_covering(connection, url):
        if (
            not other.delisted_at
            and endpoint_of(other.url) == endpoint_of(url)
            and scheme_of(other.url) != scheme_of(url)
        ):
            return stored_result(connection.execute(select(listings.c.result).filter_by(id=other.id)).scalar_one())
    return None
