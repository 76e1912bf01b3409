"""How a listing's payment options changed, one by one, so that no option's change can hide another's."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from decimal import Decimal
from typing import NamedTuple

from tollcheck.chains.dollars import jumped
from tollcheck.chains.tokens import format_usd
from tollcheck.listing.shapes import Option

# The order of options means nothing, so each is paired with the most similar that is left.
_LIKENESSES: list[Callable[[Option], Hashable]] = [
    lambda option: (option.network.id, option.asset, option.amount),
    lambda option: (option.network.id, option.asset, option.scheme),
    lambda option: option.network.id,
    lambda option: option.network.kind,
    lambda option: None,
]


class PriceMove(NamedTuple):
    before: Decimal
    after: Decimal
    option: str
    """Those that moved alike, as in "USDC on Base, USDC on Solana"."""


class TermsChange:
    def __init__(self, before: Sequence[Option], after: Sequence[Option]) -> None:
        self._pairs: list[tuple[Option, Option]] = []
        self._before = before
        self._gone, self._added = list(before), list(after)
        for likeness in _LIKENESSES:
            self._pair_by(likeness)

    def price_moves(self) -> list[PriceMove]:
        """The jumps first, and then the dearest."""
        names: dict[tuple[Decimal, Decimal], dict[str, None]] = defaultdict(dict)
        for old, new in self._pairs:
            if old.price_usd is not None and new.price_usd is not None and old.price_usd != new.price_usd:
                names[old.price_usd, new.price_usd][f"{_token(new)} on {new.network.name}"] = None
        moves = [PriceMove(*prices, ", ".join(options)) for prices, options in names.items()]
        return sorted(moves, key=lambda move: (jumped(move.before, move.after), move.after), reverse=True)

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


def terms_in_words(options: Sequence[Option]) -> str:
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
