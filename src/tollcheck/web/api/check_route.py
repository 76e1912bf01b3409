"""`POST /api/v1/check`: the guard's decision, for clients in other languages. It stores and sends nothing."""

import asyncio

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import BaseModel, Field
from starlette.requests import ClientDisconnect

from tollcheck.catalog.query.lookup import matching
from tollcheck.db.store import Store
from tollcheck.guard.decision import Code, History, PaymentDecision, assess, decide
from tollcheck.guard.options import offered_as
from tollcheck.listing.reader import read_listing
from tollcheck.web.api.check_request import CheckRequest, read_check_request
from tollcheck.web.api.schemas import JSON, ResultOut
from tollcheck.web.limiting import charge
from tollcheck.web.problems import PROBLEMS

MAX_BODY_BYTES = 256 * 1024
BODY_TIMEOUT_SECONDS = 10
# Scoring takes time in step with size, so a big body counts as several requests.
BYTES_PER_REQUEST = 16 * 1024


class CheckReply(BaseModel):
    pay: bool = Field(description="Sign only if this is true.")
    code: Code
    reason: str = Field(description="Holds no listing text, so a model may see it.")
    result: ResultOut = Field(description="Holds listing text. Price, network and recipient are the selected option's.")


def create_router() -> APIRouter:
    router = APIRouter()
    two_at_a_time = CapacityLimiter(2)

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
        await charge(request, 1)
        body = await _read_body(request)
        await charge(request, len(body) // BYTES_PER_REQUEST)
        decision = await to_thread.run_sync(_check, body, request.app.state.catalog.store, limiter=two_at_a_time)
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
