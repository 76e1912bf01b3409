"""A bounded cache for the hottest loops."""

from collections.abc import Callable
from typing import TypeVar

_Value = TypeVar("_Value")


class Memo(dict[str, _Value]):
    """Holds what a function gives for short strings. A hit is a plain dict look-up, faster than `lru_cache`'s."""

    def __init__(self, function: Callable[[str], _Value], *, max_entries: int, max_key_chars: int) -> None:
        self._function = function
        self._max_entries = max_entries
        self._max_key_chars = max_key_chars

    def __missing__(self, key: str) -> _Value:
        value = self._function(key)
        if len(key) <= self._max_key_chars:
            if len(self) >= self._max_entries:
                self.clear()
            self[key] = value
        return value
