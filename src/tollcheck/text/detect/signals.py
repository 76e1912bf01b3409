"""Finds which signals a sentence holds, in one pass. A set of signals is an integer with a bit for each."""

import re
from collections.abc import Iterable
from functools import cache, cached_property
from itertools import product
from typing import Any

import re2

from tollcheck.text.datafiles import table, word_list
from tollcheck.text.normalize.words import tokenise

_MATCHER_MEMORY_BYTES = 48 << 20
_REFERENCE = re.compile(r"\{([a-z_]+)\}")
_CHOICE = re.compile(r"\(([^()]*)\)")
_STEM_MARK = "qqq"


def re2_options(memory_bytes: int = _MATCHER_MEMORY_BYTES) -> Any:
    options = re2.Options()
    options.max_mem = memory_bytes
    options.log_errors = False
    # Patterns and tokens are both UTF-8 bytes, and matching them as bytes makes far smaller automata.
    options.encoding = re2.Options.Encoding.LATIN1
    return options


class Lexicon:
    """An RE2 pattern over tokens for each signal."""

    def __init__(self, patterns: dict[str, str]) -> None:
        self.patterns = patterns
        self._bits = [bits([name]) for name in patterns]

    @cached_property
    def _matcher(self) -> Any:
        matcher = re2.Set.SearchSet(re2_options())
        for pattern in self.patterns.values():
            matcher.Add(f" (?:{pattern}) ".encode())
        matcher.Compile()
        return matcher

    def find(self, tokens: str) -> int:
        return sum(map(self._bits.__getitem__, self._matcher.Match(tokens.encode()) or ()))


@cache
def names() -> list[str]:
    return list(table("signals")["signals"])


def bits(signal_names: Iterable[str]) -> int:
    return sum(1 << names().index(name) for name in signal_names)


def names_in(signals: int) -> list[str]:
    found = []
    while signals:
        lowest = signals & -signals
        found.append(names()[lowest.bit_length() - 1])
        signals ^= lowest
    return found


@cache
def english() -> Lexicon:
    source = table("signals")["parts"] | table("signals")["signals"]

    def expand(name: str) -> str:
        alternatives = "|".join(source[name].strip().splitlines()).replace("(", "(?:")
        return _REFERENCE.sub(lambda reference: f"(?:{expand(reference[1])})", alternatives)

    return Lexicon({name: expand(name) for name in names()})


@cache
def translated() -> Lexicon:
    """All the other languages as one. Placeholders and shell commands are the same in every language."""
    phrases: dict[str, set[str]] = {}
    for language in table("languages").values():
        for name, listed in language.items():
            for phrase in listed.split("|"):
                phrases.setdefault(name, set()).update(map(_phrase_pattern, _spellings(phrase)))
    shared = {name: english().patterns[name] for name in ("address", "secret_file", "wrecking")}
    return Lexicon({name: "|".join(sorted(found)) for name, found in phrases.items()} | shared)


def _spellings(phrase: str) -> Iterable[str]:
    pieces = _CHOICE.split(phrase)
    return map("".join, product(*(piece.split("/") if index % 2 else [piece] for index, piece in enumerate(pieces))))


def _phrase_pattern(phrase: str) -> str:
    return tokenise(phrase.replace("*", _STEM_MARK)).strip().replace(_STEM_MARK, "[^ ]*")


def may_be_translated(tokens: str, words: list[str]) -> bool:
    return not word_list("not_english").isdisjoint(words) or (not tokens.isascii() and _has_other_letters(tokens))


def _has_other_letters(tokens: str) -> bool:
    return any(char.isalpha() for char in set(tokens) if not char.isascii())
