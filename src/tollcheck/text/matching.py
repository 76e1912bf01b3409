"""Searches for many patterns at once, in time that is linear in the text."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import re2

_MATCHER_MEMORY_BYTES = 16 << 20

Matcher = Callable[[bytes], list[int] | None]
"""Gives the positions, among its patterns, of those found."""


def re2_options(memory_bytes: int = _MATCHER_MEMORY_BYTES) -> Any:
    options = re2.Options()
    options.max_mem = memory_bytes
    options.log_errors = False
    # Patterns and tokens are both UTF-8 bytes, and matching them as bytes makes far smaller automata.
    options.encoding = re2.Options.Encoding.LATIN1
    return options


def compile_set(patterns: Iterable[str]) -> Matcher:
    compiled = re2.Set.SearchSet(re2_options())
    for pattern in patterns:
        compiled.Add(pattern.encode())
    compiled.Compile()
    matcher: Matcher = compiled.Match
    return matcher


def alternatives(pattern: str) -> Iterator[str]:
    """The pattern, parted at each bar that no bracket holds. A character class may hold neither bar nor bracket."""
    held: list[str] = []
    depth = 0
    for piece in pattern.split("|"):
        held.append(piece)
        depth += piece.count("(") - piece.count("\\(") - piece.count(")") + piece.count("\\)")
        if not depth and not piece.endswith("\\"):
            yield "|".join(held)
            held = []
