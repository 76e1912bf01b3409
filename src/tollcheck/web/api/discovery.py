"""The discovery routes: the Bazaar's format, with only the listings that a model may read and an agent can pay."""

import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import Field

from tollcheck.catalog import records
from tollcheck.db.packing import unpack
from tollcheck.listing.envelopes import offers_in
from tollcheck.listing.options import object_at
from tollcheck.listing.parsing import parse
from tollcheck.listing.reader import claimed_url
from tollcheck.listing.shapes import RawItem
from tollcheck.web.api import schemas
from tollcheck.web.api.schemas import JSON, json_bytes
from tollcheck.web.limiting import SLOW
from tollcheck.web.parameters import MAX_NAME_CHARS, MAX_OFFSET_ROWS, MAX_QUERY_CHARS, Dollars, Parameters
from tollcheck.web.problems import PROBLEMS
from tollcheck.web.site import ThisSite

_MAX_PAGE_ROWS = 1000
_MAX_SEARCH_ROWS = 100
_MAX_EXTENSIONS = 32
# The official TypeScript client refuses a longer reply.
MAX_PAGE_BYTES = 4 << 20
_ENVELOPE_BYTES = 256
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
# Coinbase's search takes these too. Ignoring one would pass other listings off as its matches.
_FILTERS_NOT_OFFERED = ("asset", "urlSubstring", "tags", "bundleSlugs", "curatedOnly")

router = APIRouter(responses=PROBLEMS, dependencies=[SLOW])


class _Filters(Parameters):
    type: str | None = Field(None, max_length=MAX_NAME_CHARS, description="Only this kind: `http` or `mcp`.")
    network: str | None = Field(None, max_length=MAX_NAME_CHARS, description="Only listings that name this network.")
    payTo: str | None = Field(None, max_length=MAX_NAME_CHARS, description="Only this recipient, in any case.")
    scheme: str | None = Field(None, max_length=MAX_NAME_CHARS, description="Only listings that offer this scheme.")
    extensions: list[str] = Field([], description="Only listings with all these extensions, such as `bazaar`.")
    maxUsdPrice: Dollars | None = Field(None, description="Only listings with a known price of at most this.")

    def filters(self) -> dict[str, Any]:
        extensions = tuple(filter(None, (name.strip() for given in self.extensions for name in given.split(","))))
        if len(extensions) > _MAX_EXTENSIONS:
            too_many = {"loc": ("query", "extensions"), "msg": f"it may hold at most {_MAX_EXTENSIONS} names"}
            raise RequestValidationError([too_many])
        named = {"kind": self.type, "network": self.network, "pay_to": self.payTo, "scheme": self.scheme}
        return named | {"extensions": extensions, "max_price_usd": self.maxUsdPrice}


class DiscoveryParameters(_Filters):
    limit: int = Field(100, ge=1, description=f"Rows on a page. More than {_MAX_PAGE_ROWS} is cut, as in the Bazaar.")
    offset: int = Field(0, ge=0, le=MAX_OFFSET_ROWS, description="Rows to skip.")


class DiscoverySearchParameters(_Filters):
    query: str = Field("", max_length=MAX_QUERY_CHARS, description="Words, or a URL, host or wallet.")
    seller: str | None = Field(None, max_length=MAX_QUERY_CHARS, description="All the matches of this one domain.")
    limit: int = Field(20, ge=1, description=f"Rows on a page. More than {_MAX_SEARCH_ROWS} is cut.")
    cursor: int = Field(0, ge=0, le=MAX_OFFSET_ROWS, description="The `pagination.cursor` of the page before.")


def _items_within(rows: Iterator[records.DiscoveryRow], room: int) -> tuple[list[records.DiscoveryRow], bytes, bool]:
    """The rows that fit in `room` bytes, which the first always does; their JSON; and whether any was left."""
    taken: list[records.DiscoveryRow] = []
    items: list[bytes] = []
    for row in rows:
        item = _item_json(unpack(row.packed))
        room -= len(item) + bool(items)
        if room < 0 and items:
            return taken, b",".join(items), True
        taken.append(row)
        items.append(item)
    return taken, b",".join(items), False


def _page(name: str, items: bytes, **fields: Any) -> Response:
    """The items are JSON already, since they had to be measured."""
    body = b'{"x402Version":2,"%b":[%b],%b' % (name.encode(), items, json_bytes(fields)[1:])
    return Response(body, media_type=JSON.media_type)


@router.get("/discovery/resources", summary="List the listings that passed", response_model=schemas.DiscoveryPage)
def list_resources(request: Request, site: ThisSite, parameters: Annotated[DiscoveryParameters, Query()]) -> Response:
    """Listings that are Safe, payable on a mainnet and free of text findings above low, as the Bazaar lists them.

    A page that would pass 4 MiB is shortened, so step by the `pagination.limit` of the reply.
    The endpoints' code isn't visible: Safe covers each listing only, not the service or its paid reply.
    """
    _refuse_filters_not_offered(request)
    limit, offset = min(parameters.limit, _MAX_PAGE_ROWS), parameters.offset
    page = site.catalog.discoverable(records.Query(limit=limit, offset=offset, **parameters.filters()))
    rows, items, is_cut = _items_within(page.rows, MAX_PAGE_BYTES - _ENVELOPE_BYTES)
    return _page(
        "items", items, pagination={"limit": len(rows) if is_cut else limit, "offset": offset, "total": page.total}
    )


@router.get("/discovery/search", summary="Search the listings that passed", response_model=schemas.DiscoveryMatches)
def search_resources(
    request: Request, site: ThisSite, parameters: Annotated[DiscoverySearchParameters, Query()]
) -> Response:
    """The best matches among the listings that `/discovery/resources` serves, and at most three of each seller.

    The endpoints' code isn't visible: Safe covers each listing only, not the service or its paid reply.
    """
    _refuse_filters_not_offered(request)
    query = records.Query(
        search=parameters.query,
        seller=parameters.seller,
        per_seller=records.ROWS_PER_SELLER,
        limit=min(parameters.limit, _MAX_SEARCH_ROWS),
        offset=parameters.cursor,
        **parameters.filters(),
    )
    page = site.catalog.discoverable(query)
    # A quarter is kept for the links, each of which repeats the query.
    rows, items, is_cut = _items_within(page.rows, MAX_PAGE_BYTES * 3 // 4)
    asked = parameters.chosen(cursor=0) | ({"extensions": ",".join(query.extensions)} if query.extensions else {})
    more = [
        {"seller": seller, "matches": count, "url": site.absolute("/discovery/search", **asked, seller=seller)}
        for _, seller, count in rows
        if count
    ]
    limit = len(rows) if is_cut else query.limit
    cursor = str(query.offset + limit) if query.offset + limit < page.pageable else None
    return _page(
        "resources",
        items,
        searchMethod="text",
        partialResults=bool(cursor or more),
        words=page.words and page.words._asdict(),
        pagination={"limit": limit, "cursor": cursor},
        moreFromSellers=more,
    )


def _refuse_filters_not_offered(request: Request) -> None:
    for name in filter(request.query_params.get, _FILTERS_NOT_OFFERED):
        raise RequestValidationError([{"loc": ("query", name), "msg": "this catalog cannot filter by it"}])


def _item_json(raw: RawItem) -> bytes:
    # Few listings come in an envelope or need mending, and walking each would double the cost of a page.
    with suppress(ValueError):
        item = json.loads(raw.text)
        if "accepts" in item and b"\\ud" not in (plain := json_bytes(_as_bazaar_item(item, raw.url))):
            return plain
    return json_bytes(_strict_json(_as_bazaar_item(offers_in(parse(raw.text))[0].fields, raw.url)))


def _as_bazaar_item(item: dict[str, Any], url: str | None) -> dict[str, Any]:
    """A source may have given a 402, or a route whose URL stood elsewhere. The Bazaar's clients need three fields."""
    described = {key: value for key, value in object_at(item, "resource").items() if key != "url"}
    is_v1 = any(isinstance(option, dict) and "maxAmountRequired" in option for option in item.get("accepts") or ())
    return {
        "type": "http",
        "x402Version": 1 if is_v1 else 2,
        **described,
        **item,
        "resource": url or claimed_url(item)[0],
    }


def _strict_json(value: Any) -> Any:
    """One NaN or lone surrogate would cost a strict parser the whole page."""
    if isinstance(value, str):
        return value if value.isascii() else _LONE_SURROGATE.sub("\ufffd", value)
    if isinstance(value, dict):
        return {_strict_json(key): _strict_json(child) for key, child in value.items()}
    if isinstance(value, list):
        return [_strict_json(child) for child in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
