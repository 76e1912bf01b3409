"""A cache with bounded memory, whose hits cost one dictionary look-up."""

from collections.abc import Callable
from typing import TypeVar

V = TypeVar("V")


class Memo(dict[str, V]):
    """`memo[key]` is `compute(key)`. It forgets everything when full: cheaper than tracking age, and soon refilled."""

    def __init__(self, compute: Callable[[str], V], *, max_entries: int, max_key_chars: int) -> None:
        self._compute = compute
        self._max_entries = max_entries
        self._max_key_chars = max_key_chars

    def __missing__(self, key: str) -> V:
        value = self._compute(key)
        if len(key) <= self._max_key_chars:
            if len(self) >= self._max_entries:
                self.clear()
            self[key] = value
        return value
