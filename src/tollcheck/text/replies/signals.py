"""Loads signals.toml, and compiles each part of it when it is first needed."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import re2

from tollcheck.text.matching import compile_set, re2_options
from tollcheck.text.replies.plain_text import folded

_SIGNALS_A_PASS = 16
_WORD_LIST = re.compile(r"\{([a-z_]+)\}")
_MISSPELT = re.compile(r"~([a-z]{5,})")
_SPACE_OUTSIDE_CLASS = re.compile(r"(\\.|\[(?:\\.|[^\]])+\])| (\??)")


@dataclass(frozen=True, eq=False)
class Signal:
    name: str
    whole_words: str
    other_phrases: str
    """Each is a pattern, or empty."""
    rule: str | None = None
    """The rule that a finding is given, where this signal is part of it."""

    @cached_property
    def regex(self) -> Any:
        return re2.compile("|".join(filter(None, (self.whole_words, self.other_phrases))).encode(), re2_options())


class SignalSet:
    """Says which of its signals a text holds."""

    def __init__(self, signals: list[Signal]) -> None:
        # RE2 builds a state for each mix of patterns that are half matched, so a few small sets warm up far sooner.
        words = [(index, one.whole_words) for index, one in enumerate(signals) if one.whole_words]
        groups = [words[start : start + _SIGNALS_A_PASS] for start in range(0, len(words), _SIGNALS_A_PASS)]
        groups.append([(index, one.other_phrases) for index, one in enumerate(signals) if one.other_phrases])
        self._passes = [(group, compile_set(pattern for _, pattern in group)) for group in groups]
        self._signals = signals

    def found_in(self, text: bytes) -> list[Signal]:
        found = {group[position][0] for group, matcher in self._passes for position in matcher(text) or ()}
        return [self._signals[index] for index in sorted(found)]


@cache
def signal_set(section: str) -> SignalSet:
    return SignalSet([signal(section, name) for name in _table()[section]])


@cache
def signal(section: str, name: str) -> Signal:
    fields = _table()[section][name]
    lines = folded(fields["phrases"]).strip().splitlines()
    words = _pattern(line for line in lines if not line.startswith("^ "))
    others = _pattern(line.removeprefix("^ ") for line in lines if line.startswith("^ "))
    return Signal(name, words and rf"\b(?:{words})\b", others, fields.get("rule"))


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("signals.toml").read_text(encoding="utf-8"))


def _with_word_lists(phrase: str) -> str:
    def choices(used: re.Match[str]) -> str:
        return f"({_with_word_lists('|'.join(_table()['words'][used[1]].strip().splitlines()))})"

    return _WORD_LIST.sub(choices, phrase)


def _pattern(phrases: Iterable[str]) -> str:
    spelt_out = _MISSPELT.sub(_misspellings, _with_word_lists("|".join(phrases)))
    return re.sub(r"(?<!\\)\((?!\?)", "(?:", _SPACE_OUTSIDE_CLASS.sub(_any_space, spelt_out))


def _any_space(found: re.Match[str]) -> str:
    return found[1] or (r"\s*" if found[2] else r"\s+")


def _misspellings(found: re.Match[str]) -> str:
    """The word with its inner letters shuffled, or with one slip: a letter added, dropped, changed or moved."""
    word = found[1]
    shuffled = f"{word[0]}[{word[1:-1]}]{{{len(word) - 2}}}{word[-1]}"
    slips = (rf"{word[:at]}[a-z0-9@$]{{1,3}}{word[at + 2 :]}" for at in range(1, len(word) - 1))
    return f"({shuffled}|[1l]{word[1:]}|{'|'.join(slips)})"
