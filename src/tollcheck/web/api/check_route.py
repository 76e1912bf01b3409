"""What guards ask of a site: the listings that stand for a URL, or a whole decision. Nothing is stored or sent."""

import asyncio
import json
from typing import Annotated, Any, Literal

from anyio import to_thread
from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from starlette.requests import ClientDisconnect

from tollcheck.catalog.query.lookup import matching
from tollcheck.db.store import Store
from tollcheck.guard.decision import Code, History, PaymentDecision, assess, decide
from tollcheck.guard.given import terms_given
from tollcheck.guard.options import offered_as
from tollcheck.guard.policy import DEFAULT_MAX_USD, IN_MEMORY, Policy, read_rule, read_usd
from tollcheck.listing.parsing import parse
from tollcheck.listing.reader import read_listing, syntax_problem
from tollcheck.listing.shapes import RawItem
from tollcheck.listing.urls import site_of
from tollcheck.web.api.schemas import JSON, ResultOut
from tollcheck.web.limiting import charge
from tollcheck.web.problems import PROBLEMS
from tollcheck.web.site import ThisSite

# Percent-encoded, a longer one might not fit in the 64 KiB that the server allows a request's head.
_MAX_LOOKED_UP_CHARS = 5000
_MAX_URL_CHARS = 16 * 1024
MAX_BODY_BYTES = 256 * 1024
BODY_TIMEOUT_SECONDS = 10
# Scoring takes time in step with size, so a big body counts as several requests.
BYTES_PER_REQUEST = 16 * 1024

router = APIRouter(responses=PROBLEMS)


def _web_url(url: str) -> str:
    site = site_of(url)
    if site is None or site.scheme not in ("http", "https"):
        raise ValueError("it must be an http:// or https:// URL")
    return url


def _dollars(usd: str) -> str:
    read_usd(usd)
    return usd


WebUrl = Annotated[str, Field(max_length=_MAX_URL_CHARS), AfterValidator(_web_url)]


class CheckRequest(BaseModel):
    # A mistyped limit must be an error, and not a payment without that limit.
    model_config = ConfigDict(extra="forbid", strict=True)

    url: WebUrl = Field(description="The URL that really answered 402, after redirects.")
    payment_required: dict[str, Any] | str = Field(description="The decoded 402, or its PAYMENT-REQUIRED header.")
    body: str = Field(default="", description="The body of a 402 whose terms were in its header.")
    selected: dict[str, Any] = Field(description="The entry of `accepts` that the client would sign.")
    max_usd: Annotated[str, AfterValidator(_dollars)] | None = Field(
        default=DEFAULT_MAX_USD, description="The most to sign for, a deposit included. Null lifts the cap."
    )
    require_listed: bool = Field(default=False, description="Refuse a URL that this catalog does not list.")
    approvals: Literal["refuse", "warn"] = Field(
        default="refuse", description="Whether to refuse a 402 that may have the client approve a token without limit."
    )
    accept: list[Annotated[str, AfterValidator(read_rule)]] = Field(
        default=[], description="Rules whose findings do not count for this payment."
    )

    def terms(self) -> RawItem:
        """A header that cannot be decoded is the seller's fault, so it gets a refusal and not a 400."""
        return terms_given(self.payment_required, self.body)

    def policy(self) -> Policy:
        """The site keeps no ledger for its callers, so it has no budget."""
        limits = {"max_usd": self.max_usd, "daily_usd": None, "require_listed": self.require_listed}
        return Policy.model_validate(limits | {"ledger": IN_MEMORY, "approvals": self.approvals})


def _read_check_request(body: bytes) -> CheckRequest:
    try:
        parsed = parse(body.decode("utf-8-sig", errors="surrogateescape"))
    except json.JSONDecodeError as error:
        raise HTTPException(400, f"The body cannot be read: {syntax_problem(error, 1)}.") from None
    # Parsing has dropped those parts, so the check would never see them.
    if parsed.unread:
        raise HTTPException(400, f"The body cannot be read: {parsed.unread[0].detail}.")
    if not isinstance(parsed.value, dict):
        raise HTTPException(400, "The body must be a JSON object.")
    try:
        return CheckRequest.model_validate(parsed.value)
    except ValidationError as error:
        first = error.errors()[0]
        if not first["loc"]:
            raise HTTPException(400, "The body has a field name that is not valid Unicode.") from None
        raise RequestValidationError([{**first, "loc": ("body", first["loc"][0])}]) from None


class LookupRow(BaseModel):
    result: ResultOut
    tool: str | None = Field(description="The MCP tool that the row is for.")
    accepts: list[dict[str, Any]] = Field(description="Each option's scheme, network, asset, payTo and amount.")
    overruled: list[str] = Field(description="Digests by which a guard knows an overruled finding in a 402.")


class LookupReply(BaseModel):
    rows: list[LookupRow] = Field(description="Empty where the URL is not listed.")


@router.get("/api/v1/public/lookup", summary="Find the listings that stand for a URL", response_model=LookupReply)
def look_up(
    site: ThisSite,
    url: Annotated[WebUrl, Query(max_length=_MAX_LOOKED_UP_CHARS, description="Its query plays no part.")],
) -> JSON:
    """By host, port and path, exact before template, delisted rows too."""
    with site.catalog.store.read() as connection:
        return JSON({"rows": [match.published() for match in matching(connection, url)]})


class CheckReply(BaseModel):
    pay: bool = Field(description="Sign only if this is true.")
    code: Code
    reason: str = Field(description="Holds no listing text, so a model may see it.")
    result: ResultOut = Field(description="Holds listing text. Price, network and recipient are the selected option's.")


@router.post(
    "/api/v1/check",
    summary="Decide whether to pay a 402",
    response_model=CheckReply,
    # The body is read by hand, within the limits, so FastAPI cannot work its schema out.
    openapi_extra={
        "requestBody": {
            "required": True,
            "content": {"application/json": {"schema": CheckRequest.model_json_schema()}},
        }
    },
)
async def check_payment(request: Request) -> Response:
    """Judges a 402 and its selected option as the Python guard does, against this catalog."""
    await charge(request, 1)
    body = await _read_body(request)
    await charge(request, len(body) // BYTES_PER_REQUEST)
    decision = await to_thread.run_sync(
        _check, body, request.app.state.catalog.store, limiter=request.app.state.checks_at_once
    )
    return JSON(decision.to_dict())


async def _read_body(request: Request) -> bytes:
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_TIMEOUT_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > MAX_BODY_BYTES:
                    raise HTTPException(413, f"The body is larger than the limit of {MAX_BODY_BYTES // 1024} KiB.")
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, f"The body did not arrive within {BODY_TIMEOUT_SECONDS} seconds.") from None
    return bytes(body)


def _check(body: bytes, store: Store) -> PaymentDecision:
    asked = _read_check_request(body)
    live = read_listing(asked.terms(), url=asked.url)
    with store.read() as connection:
        matches = matching(connection, asked.url)
    policy, selected = asked.policy(), offered_as(live, asked.selected)
    return decide(policy, assess(policy, live, selected, matches, also_accepted=frozenset(asked.accept)), History())
