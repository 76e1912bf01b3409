"""What changed between two moments of a row."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tollcheck.catalog.records import Field
from tollcheck.catalog.rows.answer import recipients_of
from tollcheck.catalog.rows.row import RowSnapshot
from tollcheck.catalog.usage import USAGE_KEYS, USAGE_TIME
from tollcheck.chains.tokens import format_usd
from tollcheck.listing.shapes import Listing
from tollcheck.listing.side_text import parse_document
from tollcheck.result import Finding

_MAX_VALUE_CHARS = 8000
_CONTEXT_CHARS = 200
_TERMS_KEYS = ("network", "asset", "currency", "amount", "maxAmountRequired", "payTo", "recipient")
_IS_TIME = re.compile(USAGE_TIME)


class Difference(NamedTuple):
    field: Field
    before: str | None
    after: str | None
    worsened: bool = False
    findings: tuple[Finding, ...] = ()


def differences(past: RowSnapshot, present: RowSnapshot, source_names: Mapping[int, str]) -> Iterator[Difference]:
    if past.delisted != present.delisted:
        yield Difference(Field.STATUS, _status(past), _status(present))
    if past.source_id != present.source_id:
        yield Difference(Field.SOURCE, source_names[past.source_id], source_names[present.source_id])
    was, now = past.result, present.result
    if was.price_usd != now.price_usd:
        yield Difference(Field.PRICE, was.price_usd, now.price_usd)
    if past.entry.digest != present.entry.digest:
        for field, before, after in _listing_values(past.entry.listing, present.entry.listing):
            if before != after and not (field is Field.TERMS and was.price_usd != now.price_usd):
                yield Difference(field, *shortened(before or "", after or "", _MAX_VALUE_CHARS))
    reasons_before, reasons_after = _overrule_reasons(past), _overrule_reasons(present)
    for key in sorted(reasons_before.keys() | reasons_after.keys()):
        if reasons_before.get(key) != reasons_after.get(key):
            yield Difference(Field.OVERRULE, reasons_before.get(key), reasons_after.get(key))
    if was.decision is not now.decision:
        yield Difference(Field.ANSWER, str(was.decision), str(now.decision))
    elif was.trust_score != now.trust_score:
        yield Difference(Field.SCORE, str(was.trust_score), str(now.trust_score))


def _status(shown: RowSnapshot) -> str:
    return "delisted" if shown.delisted else "listed"


def _overrule_reasons(shown: RowSnapshot) -> dict[tuple[str, str], str]:
    return {(one.rule, one.finding_key): f"{one.rule}: {one.reason}" for one in shown.overrules}


def _listing_values(was: Listing, now: Listing) -> Iterator[tuple[Field, str | None, str | None]]:
    yield Field.METHOD, was.method, now.method
    yield Field.URL, was.url, now.url
    yield Field.NAME, was.name, now.name
    yield Field.DESCRIPTION, was.description, now.description
    removed, added = _other_text(was) - _strings(now), _other_text(now) - _strings(was)
    yield Field.TEXT, "\n".join(sorted(removed)), "\n".join(sorted(added))
    yield Field.TERMS, _terms(was), _terms(now)
    if _pays_others(was, now):
        yield Field.RECIPIENT, _recipients(was), _recipients(now)


def _other_text(listing: Listing) -> set[str]:
    """Every key and string that no other field of the history speaks for."""
    terms = (option.given.get(key) for option in listing.options for key in _TERMS_KEYS)
    told = {listing.name, listing.description, listing.method, listing.url, *USAGE_KEYS}
    told.update(one for one in terms if type(one) is str)
    return {text for text in _strings(listing) if text not in told and not _IS_TIME.fullmatch(text)}


def _strings(listing: Listing) -> set[str]:
    """With those of the manifest or OpenAPI file that it is a row of."""
    return listing.strings | parse_document(listing.document[1]).strings if listing.document else listing.strings


def _terms(listing: Listing) -> str:
    lines = set()
    for option in listing.options:
        token = option.token.symbol if option.token else option.asset
        cost = f"{option.amount} units of" if option.price_usd is None else f"${format_usd(option.price_usd)} in"
        lines.add(f"{cost} {token} on {option.network.id}" if option.amount is not None else option.network.id)
    return "\n".join(sorted(lines))


def _pays_others(was: Listing, now: Listing) -> bool:
    """Not so when the same addresses only gain or lose a network."""
    before, after = (set(map(tuple, recipients_of(listing))) for listing in (was, now))
    common_networks = {network for network, _ in before} & {network for network, _ in after}
    moved = any(network in common_networks for network, _ in before ^ after)
    return moved or {address for _, address in before} != {address for _, address in after}


def _recipients(listing: Listing) -> str:
    """One line for each network and address."""
    as_listed = {(option.network.id, option.recipient or ""): option.pay_to for option in listing.options}
    return "\n".join(pay_to for _, pay_to in sorted(as_listed.items()) if pay_to)


def shortened(before: str, after: str, max_chars: int) -> tuple[str | None, str | None]:
    """A long text is cut around where it starts to differ, so that padding cannot push the change out of sight."""
    start = 0
    if max(len(before), len(after)) > max_chars:
        differing = (index for index, (old, new) in enumerate(zip(before, after, strict=False)) if old != new)
        start = max(0, next(differing, min(len(before), len(after))) - min(_CONTEXT_CHARS, max_chars // 4))
    end = start + max_chars

    def cut(text: str) -> str | None:
        return ("…" if start else "") + text[start:end] + ("…" if len(text) > end else "") or None

    return cut(before), cut(after)
