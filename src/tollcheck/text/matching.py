"""Searches for many patterns at once, in time that is linear in the text."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import re2
from ahocorasick_rs import BytesAhoCorasick, Implementation

_MATCHER_MEMORY_BYTES = 16 << 20
# There are hundreds of these, and hostile text can fill each one's automaton.
_ANCHORED_MEMORY_BYTES = 4 << 20

Matcher = Callable[[bytes], list[int] | None]
"""Gives the positions, among its patterns, of those found."""


def re2_options(memory_bytes: int = _MATCHER_MEMORY_BYTES) -> Any:
    options = re2.Options()
    options.max_mem = memory_bytes
    options.log_errors = False
    # Patterns and tokens are both UTF-8 bytes, and matching them as bytes makes far smaller automata.
    options.encoding = re2.Options.Encoding.LATIN1
    return options


def compile_set(patterns: Iterable[str], memory_bytes: int = _MATCHER_MEMORY_BYTES) -> Matcher:
    compiled = re2.Set.SearchSet(re2_options(memory_bytes))
    for pattern in patterns:
        compiled.Add(pattern.encode())
    compiled.Compile()
    matcher: Matcher = compiled.Match
    return matcher


class AnchoredSet:
    """For patterns that rarely match. Each is compiled and tried only on a text that holds one of its anchors.

    RE2 builds its automaton as text comes. For one large set, that costs more than all the searching does.
    """

    def __init__(self, anchors: dict[str, list[str]], pattern_of: Callable[[str], str]) -> None:
        """`anchors` are by the name of their pattern, with a character for each byte."""
        self._names = [name for name, texts in anchors.items() for _ in texts]
        literals = (text.encode("latin-1") for texts in anchors.values() for text in texts)
        self._anchors = BytesAhoCorasick(literals, implementation=Implementation.ContiguousNFA)
        self._matcher_of = cache(lambda name: compile_set([pattern_of(name)], _ANCHORED_MEMORY_BYTES))

    def names_in(self, data: bytes) -> list[str]:
        if not (found := self._anchors.find_matches_as_indexes(data, True)):
            return []
        return [name for name in {self._names[anchor] for anchor, _, _ in found} if self._matcher_of(name)(data)]
