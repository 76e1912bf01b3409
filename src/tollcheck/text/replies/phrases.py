"""Compiles the phrases of data/reply-orders.toml, when they are first needed."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain
from typing import Any

import re2

from tollcheck.text.datafiles import table
from tollcheck.text.matching import Matcher, compile_set, re2_options
from tollcheck.text.replies.plain_text import folded

_WORD_LIST = re.compile(r"\{([a-z_]+)\}")
_OPENING = re.compile(r"(?:\{\w+\}|\([\w|? ]+\))(?![?*+]) ?+(?!\?)")
_MISSPELT = re.compile(r"~([a-z]{5,})")
_SPACE_OUTSIDE_CLASS = re.compile(r"(\\.|\[(?:\\.|[^\]])+\])| (\??)")


@dataclass(frozen=True, eq=False)
class Order:
    rule: str
    whole_words: str
    other_phrases: str
    """Each is a pattern, or empty."""

    @cached_property
    def regex(self) -> Any:
        return re2.compile("|".join(filter(None, (self.whole_words, self.other_phrases))).encode(), re2_options())


def orders_in(text: bytes) -> list[Order]:
    found = {orders[position] for orders, matcher in _passes() for position in matcher(text) or ()}
    return [order for order in _orders() if order in found]


@cache
def _passes() -> list[tuple[list[Order], Matcher]]:
    """RE2 builds a state for each mix of patterns that are half matched, so two small sets warm up far sooner."""
    words = {order: order.whole_words for order in _orders() if order.whole_words}
    others = {order: order.other_phrases for order in _orders() if order.other_phrases}
    return [(list(patterns), compile_set(patterns.values())) for patterns in (words, others)]


@cache
def _orders() -> list[Order]:
    return [_order(**fields) for fields in table("reply-orders")["orders"].values()]


def _order(rule: str, phrases: str) -> Order:
    lines = folded(phrases).strip().splitlines()
    words = _pattern(line for line in lines if not line.startswith("^ "))
    others = _pattern(line.removeprefix("^ ") for line in lines if line.startswith("^ "))
    return Order(rule, words and rf"\b(?:{words})\b", others)


def _with_word_lists(phrase: str) -> str:
    def choices(used: re.Match[str]) -> str:
        return f"({_with_word_lists('|'.join(table('reply-orders')['words'][used[1]].strip().splitlines()))})"

    return _WORD_LIST.sub(choices, phrase)


def _pattern(phrases: Iterable[str]) -> str:
    spelt_out = _MISSPELT.sub(_misspellings, _with_word_lists(_with_shared_openings(phrases)))
    return re.sub(r"(?<!\\)\((?!\?)", "(?:", _SPACE_OUTSIDE_CLASS.sub(_any_space, spelt_out))


def _with_shared_openings(phrases: Iterable[str]) -> str:
    """RE2 follows each copy of a list apart, so phrases that open with the same list share one copy of it."""
    endings: dict[str, list[str]] = {}
    for phrase in chain.from_iterable(map(_alternatives, phrases)):
        opening = found[0] if (found := _OPENING.match(phrase)) else ""
        endings.setdefault(opening, []).append(phrase.removeprefix(opening))
    return "|".join(f"{opening}({'|'.join(rest)})" for opening, rest in endings.items())


def _alternatives(pattern: str) -> Iterator[str]:
    """The pattern, parted at each bar that no bracket holds. A character class may hold neither bar nor bracket."""
    held: list[str] = []
    depth = 0
    for piece in pattern.split("|"):
        held.append(piece)
        depth += piece.count("(") - piece.count("\\(") - piece.count(")") + piece.count("\\)")
        if not depth and not piece.endswith("\\"):
            yield "|".join(held)
            held = []


def _any_space(found: re.Match[str]) -> str:
    return found[1] or (r"\s*" if found[2] else r"\s+")


def _misspellings(found: re.Match[str]) -> str:
    """The word with its inner letters shuffled, or with one slip: a letter added, dropped, changed or moved."""
    word = found[1]
    shuffled = f"{word[0]}[{word[1:-1]}]{{{len(word) - 2}}}{word[-1]}"
    slips = (rf"{word[:at]}[a-z0-9@$]{{1,3}}{word[at + 2 :]}" for at in range(1, len(word) - 1))
    return f"({shuffled}|[1l]{word[1:]}|{'|'.join(slips)})"
