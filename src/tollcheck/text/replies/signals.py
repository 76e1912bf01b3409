"""Loads signals.toml, and compiles each part of it when it is first needed."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import re2

from tollcheck.text.matching import compile_set, re2_options
from tollcheck.text.replies.plain_text import folded

_SIGNALS_A_PASS = 14
_WORD_LIST = re.compile(r"\{([a-z_]+)\}")
_MISSPELT = re.compile(r"~([a-z]{5,})")
_SPACE_OUTSIDE_CLASS = re.compile(r"(\\.|\[(?:\\.|[^\]])+\])| (\??)")


@dataclass(frozen=True, eq=False)
class Signal:
    name: str
    pattern: str
    rule: str | None = None
    """The rule that a finding is given, where this signal is part of it."""

    @cached_property
    def regex(self) -> Any:
        return re2.compile(self.pattern.encode(), re2_options())


class SignalSet:
    """Says which of its signals a text holds."""

    def __init__(self, signals: list[Signal]) -> None:
        # RE2 builds a state for each mix of patterns that are half matched, so a few small sets warm up far sooner.
        groups = [signals[start : start + _SIGNALS_A_PASS] for start in range(0, len(signals), _SIGNALS_A_PASS)]
        self._passes = [(group, compile_set(signal.pattern for signal in group)) for group in groups]

    def found_in(self, text: bytes) -> list[Signal]:
        return [group[index] for group, matcher in self._passes for index in sorted(matcher(text) or ())]


@cache
def signal_set(section: str) -> SignalSet:
    return SignalSet([signal(section, name) for name in _table()[section]])


@cache
def signal(section: str, name: str) -> Signal:
    fields = _table()[section][name]
    return Signal(name, _pattern(fields["phrases"]), fields.get("rule"))


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("signals.toml").read_text(encoding="utf-8"))


def _with_word_lists(phrase: str) -> str:
    def choices(used: re.Match[str]) -> str:
        return f"({_with_word_lists('|'.join(_table()['words'][used[1]].strip().splitlines()))})"

    return _WORD_LIST.sub(choices, phrase)


def _pattern(phrases: str) -> str:
    whole_words, others = [], []
    for line in folded(phrases).strip().splitlines():
        phrase = _with_word_lists(line.removeprefix("^ "))
        phrase = _SPACE_OUTSIDE_CLASS.sub(_any_space, _MISSPELT.sub(_misspellings, phrase))
        (others if line.startswith("^ ") else whole_words).append(phrase)
    if whole_words:
        others.append(rf"\b({'|'.join(whole_words)})\b")
    return re.sub(r"(?<!\\)\((?!\?)", "(?:", "|".join(others))


def _any_space(found: re.Match[str]) -> str:
    return found[1] or (r"\s*" if found[2] else r"\s+")


def _misspellings(found: re.Match[str]) -> str:
    """The word with its inner letters shuffled, or with one slip: a letter added, dropped, changed or moved."""
    word = found[1]
    shuffled = f"{word[0]}[{word[1:-1]}]{{{len(word) - 2}}}{word[-1]}"
    slips = (rf"{word[:at]}[a-z0-9@$]{{1,3}}{word[at + 2 :]}" for at in range(1, len(word) - 1))
    return f"({shuffled}|[1l]{word[1:]}|{'|'.join(slips)})"
