"""Loads signals.toml, and compiles each part of it when it is first needed."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import re2

from tollcheck.text.matching import Matcher, compile_set, re2_options
from tollcheck.text.replies.plain_text import folded

POINTS_TO_FLAG = 10
MAX_REACH_BYTES = 500

_WORD_LIST = re.compile(r"\{([a-z_]+)\}")
_MISSPELT = re.compile(r"~([a-z]{5,})")
_SPACE_OUTSIDE_CLASS = re.compile(r"(\\.|\[(?:\\.|[^\]])+\])| (\??)")


@dataclass(frozen=True)
class Signal:
    name: str
    pattern: str
    points: int
    rule: str | None = None
    reach: int = 0
    """A lead has one: the bytes, on each side, within which other signals add to its points."""

    @property
    def is_order(self) -> bool:
        return self.points >= POINTS_TO_FLAG

    @cached_property
    def regex(self) -> Any:
        return re2.compile(self.pattern.encode(), re2_options())


class SignalSet:
    """Says in one pass which of its signals a text holds."""

    def __init__(self, signals: list[Signal]) -> None:
        self._signals = signals
        self._matcher: Matcher = compile_set(signal.pattern for signal in signals)

    def found_in(self, text: bytes) -> list[Signal]:
        return [self._signals[index] for index in sorted(self._matcher(text) or ())]


@cache
def orders_and_leads() -> SignalSet:
    """All text is searched for these."""
    return SignalSet([signal for signal in _signals() if signal.is_order or signal.reach])


@cache
def leads_and_supports() -> SignalSet:
    """Only the text around a lead is searched for these."""
    return SignalSet([signal for signal in _signals() if not signal.is_order])


@cache
def _signals() -> list[Signal]:
    table = tomllib.loads(Path(__file__).with_name("signals.toml").read_text(encoding="utf-8"))
    words: dict[str, str] = {}
    for name, choices in table["words"].items():
        words[name] = "(" + _WORD_LIST.sub(lambda used: words[used[1]], "|".join(choices.strip().splitlines())) + ")"
    return [Signal(name, _pattern(fields.pop("phrases"), words), **fields) for name, fields in table["signals"].items()]


def _pattern(phrases: str, words: dict[str, str]) -> str:
    whole_words, others = [], []
    for line in folded(phrases).strip().splitlines():
        phrase = _WORD_LIST.sub(lambda used: words[used[1]], line.removeprefix("^ "))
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
