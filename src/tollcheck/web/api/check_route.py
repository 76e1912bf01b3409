"""`POST /api/v1/check`: the guard's decision, for clients in other languages. It stores and sends nothing."""

import asyncio
import math

from anyio import to_thread
from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import BaseModel, Field
from starlette.requests import ClientDisconnect

from tollcheck.catalog.query.lookup import matching
from tollcheck.db.store import Store
from tollcheck.guard.decision import History, PaymentDecision, assess, decide
from tollcheck.guard.selection import offered_as
from tollcheck.listing.reader import read_listing
from tollcheck.web.api.check_request import CheckRequest, read_check_request
from tollcheck.web.api.rate_limit import RateLimit
from tollcheck.web.api.schemas import ResultOut
from tollcheck.web.problems import PROBLEMS
from tollcheck.web.responses import JSON
from tollcheck.web.turns import Lane, address_of

MAX_BODY_BYTES = 256 * 1024
BODY_TIMEOUT_SECONDS = 10
REQUESTS_PER_SECOND = 10
BURST_REQUESTS = 100
# Scoring takes time in step with size, so a big body counts as several requests.
BYTES_PER_REQUEST = 16 * 1024
# A client that is refused at once asks again at once, and sixty such connections would keep the server busy.
_REFUSAL_DELAY_SECONDS = 1
MAX_WAITING_CHECKS = 200


class CheckReply(BaseModel):
    pay: bool = Field(description="Sign only if this is true.")
    code: Code
    reason: str = Field(description="Holds no listing text, so a model may see it.")
    result: ResultOut = Field(description="Holds listing text. Price, network and recipient are the selected option's.")


def create_router(lane: Lane) -> APIRouter:
    """Each router has its own limits."""
    router = APIRouter()
    rate_limit = RateLimit(REQUESTS_PER_SECOND, BURST_REQUESTS)

    async def charge(address: str, requests: int) -> None:
        if wait_seconds := rate_limit.take(address, requests):
            await asyncio.sleep(_REFUSAL_DELAY_SECONDS)
            raise HTTPException(429, "Too many checks from this address.", _retry_after(wait_seconds))

    @router.post(
        "/api/v1/check",
        summary="Decide whether to pay a 402",
        response_model=CheckReply,
        responses=PROBLEMS,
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
        address = address_of(request.scope)
        await charge(address, 1)
        body = await _read_body(request)
        await charge(address, len(body) // BYTES_PER_REQUEST)
        if lane.present >= MAX_WAITING_CHECKS:
            raise HTTPException(503, "The server is busy with other checks.", _retry_after(1))
        async with lane.turn(address):
            decision = await to_thread.run_sync(_check, body, request.app.state.catalog.store)
        return JSON(decision.to_dict())

    return router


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
    asked = read_check_request(body)
    live = read_listing(asked.terms(), url=asked.url)
    with store.read() as connection:
        matches = matching(connection, asked.url)
    policy, selected = asked.policy(), offered_as(live, asked.selected)
    return decide(policy, assess(policy, live, selected, matches, also_accepted=frozenset(asked.accept)), History())


def _retry_after(seconds: float) -> dict[str, str]:
    return {"Retry-After": str(math.ceil(seconds))}
