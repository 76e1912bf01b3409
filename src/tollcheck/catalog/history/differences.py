"""What changed between two moments of a row."""

import json
import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from tollcheck.catalog.records import Field
from tollcheck.catalog.rows.answer import recipients_of
from tollcheck.catalog.rows.content import USAGE_TIME, without_usage
from tollcheck.catalog.rows.row import RowSnapshot
from tollcheck.chains.dollars import jumped
from tollcheck.chains.tokens import format_usd
from tollcheck.listing.shapes import Listing, Option
from tollcheck.result import Finding

# The order of options means nothing, so each is paired with the most similar that is left.
_LIKENESSES: list[Callable[[Option], Hashable]] = [
    lambda option: (option.network.id, option.asset, option.amount),
    lambda option: (option.network.id, option.asset, option.scheme),
    lambda option: option.network.id,
    lambda option: option.network.kind,
    lambda option: None,
]
_MAX_VALUE_CHARS = 8000
_MAX_PATH_CHARS = 200
_CONTEXT_CHARS = 200
_MAX_PRICES_TOLD = 10
_TERMS_KEYS = ("network", "asset", "currency", "amount", "maxAmountRequired", "payTo", "recipient")
_KEYS_OF_OTHER_FIELDS = {*_TERMS_KEYS, "name", "serviceName", "description", "method", "enum", "resource", "url"}
# They stand in nearly every path, and tell a reader nothing.
_WRAPPING_KEYS = ("accepts", "extensions", "bazaar", "info", "outputSchema", "schema", "properties")
_IS_TIME = re.compile(USAGE_TIME)


class Difference(NamedTuple):
    field: Field
    before: str | None
    after: str | None
    worsened: bool = False
    """`differences` sets it on terms that got worse, and `with_worsening` then leaves it on one at most."""
    findings: tuple[Finding, ...] = ()
    option: str | None = None


ARRIVAL = Difference(Field.STATUS, None, "listed")


def differences(past: RowSnapshot, present: RowSnapshot, source_names: Mapping[int, str]) -> Iterator[Difference]:
    if past.delisted != present.delisted:
        yield Difference(Field.STATUS, _status(past), _status(present))
    if past.source_id != present.source_id:
        yield Difference(Field.SOURCE, source_names[past.source_id], source_names[present.source_id])
    was, now = past.result, present.result
    if past.entry.digest != present.entry.digest:
        yield from _of_terms(past.entry.listing, present.entry.listing)
        for field, before, after in _listing_values(past.entry.listing, present.entry.listing):
            if before != after:
                yield Difference(field, *shortened(before or "", after or "", _MAX_VALUE_CHARS))
    elif was.price_usd != now.price_usd:  # New rules know more tokens.
        yield Difference(Field.PRICE, was.price_usd, now.price_usd)
    reasons_before, reasons_after = _overrule_reasons(past), _overrule_reasons(present)
    for key in sorted(reasons_before.keys() | reasons_after.keys()):
        if reasons_before.get(key) != reasons_after.get(key):
            yield Difference(Field.OVERRULE, reasons_before.get(key), reasons_after.get(key))
    if was.decision is not now.decision:
        yield Difference(Field.ANSWER, str(was.decision), str(now.decision))
    elif was.trust_score != now.trust_score:
        yield Difference(Field.SCORE, str(was.trust_score), str(now.trust_score))


def _of_terms(was: Listing, now: Listing) -> Iterator[Difference]:
    change = _TermsChange(was.options, now.options)
    moves = change.price_moves()
    for before, after, option in moves[:_MAX_PRICES_TOLD]:
        yield Difference(Field.PRICE, format_usd(before), format_usd(after), jumped(before, after), option=option)
    words = _terms_in_words(was.options), _terms_in_words(now.options)
    if words[0] != words[1] and (len(moves) > _MAX_PRICES_TOLD or not change.is_only_of_prices()):
        yield Difference(Field.TERMS, *shortened(*words, _MAX_VALUE_CHARS), change.is_worse_beyond_prices())


def _status(shown: RowSnapshot) -> str:
    return "delisted" if shown.delisted else "listed"


def _overrule_reasons(shown: RowSnapshot) -> dict[tuple[str, str], str]:
    return {(one.rule, one.finding_key): f"{one.rule}: {one.reason}" for one in shown.overrules}


def _listing_values(was: Listing, now: Listing) -> Iterator[tuple[Field, str | None, str | None]]:
    yield Field.METHOD, was.method, now.method
    yield Field.URL, was.url, now.url
    yield Field.NAME, was.name, now.name
    yield Field.DESCRIPTION, was.description, now.description
    yield Field.TEXT, _text_only_in(was, now), _text_only_in(now, was)
    if _pays_others(was, now):
        yield Field.RECIPIENT, _recipients(was), _recipients(now)


def _text_only_in(listing: Listing, other: Listing) -> str:
    """A line of "path.to.key: value" for each value that the other lacks there, and that no other field tells."""
    terms = (option.given.get(key) for option in listing.options for key in _TERMS_KEYS)
    told = {listing.name, listing.description, listing.method, listing.url, *map(_written, terms)}
    shared = set(_values(without_usage(other.item)))
    lines = {
        f"{path}: {value}": None
        for path, value in _values(without_usage(listing.item))
        if (path, value) not in shared and not ((value in told or _IS_TIME.fullmatch(value)) and _is_known(path, other))
    }
    return "\n".join(lines)


def _is_known(path: str, other: Listing) -> bool:
    """A key is text too, so a new one is told whatever its value."""
    return all(key in _KEYS_OF_OTHER_FIELDS or key in other.strings for key in path.split("."))


def _values(node: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Places in a list are left out of the path, or one new member would move all the others."""
    if isinstance(node, dict) and node:
        for key, child in node.items():
            is_wrapper = key in _WRAPPING_KEYS and child and isinstance(child, dict | list)
            longer = path if is_wrapper else f"{path}.{key}".removeprefix(".")
            yield from _values(child, longer if len(longer) <= _MAX_PATH_CHARS else f"…{longer[-_MAX_PATH_CHARS:]}")
    elif isinstance(node, list) and node:
        for child in node:
            yield from _values(child, path)
    else:
        yield path, _written(node)


def _written(value: Any) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(int(value) if isinstance(value, float) and value.is_integer() else value)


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


class _TermsChange:
    """How a listing's payment options changed, one by one, so that no option's change can hide another's."""

    def __init__(self, before: Sequence[Option], after: Sequence[Option]) -> None:
        self._pairs: list[tuple[Option, Option]] = []
        self._before = before
        self._gone, self._added = list(before), list(after)
        for likeness in _LIKENESSES:
            self._pair_by(likeness)

    def price_moves(self) -> list[tuple[Decimal, Decimal, str]]:
        """Before, after, and the options that moved so, as in "USDC on Base". Jumps first, then the highest."""
        names: dict[tuple[Decimal, Decimal], dict[str, None]] = defaultdict(dict)
        for old, new in self._pairs:
            if old.price_usd is not None and new.price_usd is not None and old.price_usd != new.price_usd:
                names[old.price_usd, new.price_usd][f"{_token(new)} on {new.network.name}"] = None
        moves = [(*prices, ", ".join(options)) for prices, options in names.items()]
        return sorted(moves, key=lambda move: (jumped(*move[:2]), move[1]), reverse=True)

    def is_only_of_prices(self) -> bool:
        return not (self._gone or self._added) and all(
            _line(old) == _line(new)
            or (
                None not in (old.price_usd, new.price_usd)
                and (old.network.id, old.asset) == (new.network.id, new.asset)
            )
            for old, new in self._pairs
        )

    def is_worse_beyond_prices(self) -> bool:
        """An option can no longer be priced, asks over ten times the units, or comes at over ten times any before."""
        dearest = max((one.price_usd for one in self._before if one.price_usd is not None), default=None)
        added = [one.price_usd for one in self._added if one.price_usd is not None and one.network.kind == "main"]
        if added and dearest is not None and jumped(dearest, max(added)):
            return True
        return any(_is_worse_unpriced(old, new) for old, new in self._pairs if new.price_usd is None)

    def _pair_by(self, likeness: Callable[[Option], Hashable]) -> None:
        waiting: dict[Hashable, deque[Option]] = defaultdict(deque)
        for old in self._gone:
            waiting[likeness(old)].append(old)
        unpaired = []
        for new in self._added:
            if alike := waiting[likeness(new)]:
                self._pairs.append((alike.popleft(), new))
            else:
                unpaired.append(new)
        self._gone, self._added = [old for alike in waiting.values() for old in alike], unpaired


def _terms_in_words(options: Sequence[Option]) -> str:
    return "\n".join(sorted(set(map(_line, options))))


def _is_worse_unpriced(old: Option, new: Option) -> bool:
    if old.price_usd is not None:
        return True
    return (
        old.asset == new.asset and old.amount is not None and new.amount is not None and jumped(old.amount, new.amount)
    )


def _line(option: Option) -> str:
    cost = f"{option.amount} units of" if option.price_usd is None else f"${format_usd(option.price_usd)} in"
    return option.network.id if option.amount is None else f"{cost} {_token(option)} on {option.network.id}"


def _token(option: Option) -> str | None:
    return option.token.symbol if option.token else option.asset
