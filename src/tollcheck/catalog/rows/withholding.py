"""Which listings a withholding reaches, and what is left to show of them: the URL, the terms and the answer."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace

from sqlalchemy import Connection, select

from tollcheck.catalog.records import Change, Field
from tollcheck.catalog.rows.endpoints import endpoint_of, place_key
from tollcheck.db.packing import unpack
from tollcheck.db.tables import withholdings
from tollcheck.listing.identity import key_of
from tollcheck.listing.reader import read_listing
from tollcheck.listing.shapes import Listing, Option
from tollcheck.net.hosts import registrable_domain
from tollcheck.result import Finding, Result
from tollcheck.rules.neighbours.traits import text_key

WITHHELD = "(withheld)"
# Any field can carry prose, so only what has the form of an address, a network id or a method is kept.
_NAME = r"(?:[A-Za-z0-9:_-]{1,110}|[0-9]+\.[0-9]+\.[0-9]+|[A-Za-z0-9+/]{48}|[a-z0-9._-]{1,56}\.(?:near|testnet))"
_IDENTIFIER = re.compile(_NAME)
_LINE_OF_TERMS = re.compile(rf"(?:(?:\$[0-9.]+ in|[0-9.E+-]+ units of) (?:{_NAME}|[\w.₮]{{1,12}}) on )?{_NAME}")
_KEPT_LINES = {Field.METHOD: _IDENTIFIER, Field.RECIPIENT: _IDENTIFIER, Field.TERMS: _LINE_OF_TERMS}
_FIELDS_OF_TEXT = (Field.NAME, Field.DESCRIPTION, Field.TEXT)


def traces_of(listing: Listing) -> set[str]:
    """Its endpoint, and its text within its seller. A listing that shares one with a withheld listing is withheld."""
    if listing.surface != "x402":
        return {listing.id}
    endpoint = endpoint_of(listing.url or "")
    if endpoint is None:
        return {place_key(listing)}
    # One URL can serve many tools. A seller's listings often share a name, so that counts only without a description.
    tool = listing.tool_name or (listing.url or "").partition("#")[2]
    texts = {text_key("description", text) for text in listing.descriptions.values()} - {None}
    seller = registrable_domain(endpoint.host)
    return {key_of(endpoint, tool), *(key_of(seller, text) for text in texts or [text_key("name", listing.name)])}


def withheld_traces(connection: Connection, sellers: Collection[str | None]) -> dict[str, set[str]]:
    """By the id of each listing of these sellers that the operator withheld, as it stood then."""
    theirs = select(withholdings).where(withholdings.c.seller.in_([seller or "" for seller in sellers]))
    return {row.listing_id: traces_of(read_listing(unpack(row.packed))) for row in connection.execute(theirs)}


def withheld_result(result: Result, listing: Listing) -> Result:
    return replace(
        result,
        name=listing.host or WITHHELD,
        method=result.method if _IDENTIFIER.fullmatch(result.method or "") else None,
        networks=tuple(filter(_IDENTIFIER.fullmatch, result.networks)),
        pay_to=tuple(filter(_IDENTIFIER.fullmatch, result.pay_to)),
        findings=_without_evidence(result.findings),
    )


def withheld_option(option: Option) -> Option:
    network = option.network
    return replace(
        option,
        given={},
        flaws=[],
        scheme=_kept(option.scheme),
        network=replace(network, id=_kept(network.id), name=_kept(network.id))
        if network.kind == "unknown"
        else network,
        pay_to=option.pay_to and _kept(option.pay_to),
        recipient=option.recipient and _kept(option.recipient),
        asset=option.asset and _kept(option.asset),
    )


def withheld_change(change: Change) -> Change:
    def shown(value: str | None) -> str | None:
        if value and change.field in _KEPT_LINES:
            return "\n".join(_kept(line, _KEPT_LINES[change.field]) for line in value.split("\n"))
        return WITHHELD if value and change.field in _FIELDS_OF_TEXT else value

    findings = _without_evidence(change.findings)
    return replace(change, before=shown(change.before), after=shown(change.after), findings=findings)


def _kept(text: str, form: re.Pattern[str] = _IDENTIFIER) -> str:
    return text if not text or form.fullmatch(text) else WITHHELD


def _without_evidence(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(replace(finding, pointer="", evidence=WITHHELD, spans=()) for finding in findings)
