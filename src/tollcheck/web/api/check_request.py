"""The body of `POST /api/v1/check`."""

import json
from typing import Annotated, Any, Literal

from fastapi import HTTPException
from fastapi.exceptions import RequestValidationError
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from tollcheck.guard.given import terms_given
from tollcheck.guard.policy import DEFAULT_MAX_USD, IN_MEMORY, Policy, read_rule, read_usd
from tollcheck.listing.parsing import parse
from tollcheck.listing.reader import syntax_problem
from tollcheck.listing.shapes import RawItem
from tollcheck.listing.urls import site_of

_MAX_URL_CHARS = 16 * 1024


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


def read_check_request(body: bytes) -> CheckRequest:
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
