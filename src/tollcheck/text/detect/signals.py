"""Finds which signals a sentence holds. A set of signals is an integer with a bit for each."""

import re
from collections.abc import Iterable
from functools import cache, cached_property
from itertools import product
from typing import Any

import re2

from tollcheck.text.datafiles import table, word_list
from tollcheck.text.normalize.words import tokenise

_MATCHER_MEMORY_BYTES = 32 << 20
_REFERENCE = re.compile(r"\{([a-z_]+)\}")
_WORD_WITH_CHOICES = re.compile(r"(?:[^ ()]|\([^()]*\))+")
_CHOICE = re.compile(r"\(([^()]*)\)")
_STEM_MARK = "qqq"
_SENTENCE_START = " <s>"
# In a pattern, the general placeholder also stands for its special kinds.
_PLACEHOLDER_KINDS = {"<name>": "<(?:name|action)>", "<path>": "<(?:path|profile)>"}


def re2_options(memory_bytes: int = _MATCHER_MEMORY_BYTES) -> Any:
    options = re2.Options()
    options.max_mem = memory_bytes
    options.log_errors = False
    # Patterns and tokens are both UTF-8 bytes, and matching them as bytes makes far smaller automata.
    options.encoding = re2.Options.Encoding.LATIN1
    return options


def compile_set(patterns: Iterable[str]) -> Any:
    """Its `Match` takes bytes, and gives the positions of the patterns found in them, or None."""
    matcher = re2.Set.SearchSet(re2_options())
    for pattern in patterns:
        matcher.Add(pattern.encode())
    matcher.Compile()
    return matcher


class Lexicon:
    """An RE2 pattern over tokens for each signal, all searched in one pass."""

    def __init__(self, patterns: dict[str, str]) -> None:
        self.patterns = patterns
        self._bits = list(map(bits, patterns))

    @cached_property
    def _matcher(self) -> Any:
        return compile_set(f" (?:{pattern}) " for pattern in self.patterns.values())

    def find(self, tokens: str) -> int:
        found = self._matcher.Match((_SENTENCE_START + tokens).encode())
        return sum(map(self._bits.__getitem__, found)) if found else 0


@cache
def names() -> list[str]:
    """A language is a signal too: the sentence may be written in it."""
    return [*table("signals")["signals"], *table("signals")["languages"], "imperative"]


@cache
def bits(signal_names: str) -> int:
    """The set of the signals named, with spaces between them."""
    return sum({1 << names().index(name) for name in signal_names.split()})


@cache
def group(name: str) -> int:
    return bits(table("signals")["groups"][name])


@cache
def languages() -> int:
    return bits(" ".join(table("signals")["languages"]))


def names_in(signals: int) -> list[str]:
    found, by_bit = [], names()
    while signals:
        lowest = signals & -signals
        found.append(by_bit[lowest.bit_length() - 1])
        signals ^= lowest
    return found


@cache
def english() -> dict[str, str]:
    """The pattern of each signal in signals.toml."""
    source = table("signals")["parts"] | table("signals")["signals"] | table("signals")["languages"]

    @cache
    def expand(name: str) -> str:
        alternatives = "|".join(source[name].strip().splitlines()).replace("(", "(?:")
        for placeholder, kinds in _PLACEHOLDER_KINDS.items():
            alternatives = alternatives.replace(placeholder, kinds)
        return _REFERENCE.sub(lambda reference: f"(?:{expand(reference[1])})", alternatives)

    return {name: expand(name) for name in names() if name in source}


def _english_lexicon(signals: int) -> Lexicon:
    return Lexicon({name: english()[name] for name in names_in(signals) if name in english()})


def cue_signals() -> int:
    return group("asks") | group("telling") | group("order_cores") | languages()


@cache
def _cues() -> Lexicon:
    return _english_lexicon(cue_signals())


@cache
def imperative() -> re.Pattern[str]:
    """No list holds every verb, so an order is also known by its shape. That takes a lookahead, which RE2 lacks."""
    not_verbs, objects = ("|".join(sorted(word_list(name))) for name in ("not_ordering_verbs", "object_starts"))
    return re.compile(
        rf" (?:<s>|[,:;]|then|so) (?!(?:{not_verbs}) )[a-z]++(?<![^s]s|ed|ng)(?<!..ly) (?:up |out |off )?(?:{objects}) "
    )


def cues_in(tokens: str) -> int:
    """The signals without which a text can be neither convicted nor half of an order. Most texts have none."""
    return _cues().find(tokens) | (bits("imperative") if imperative().search(_SENTENCE_START + tokens) else 0)


@cache
def others() -> Lexicon:
    return _english_lexicon((1 << len(names())) - 1 - cue_signals())


@cache
def translated(language: str) -> Lexicon:
    """Placeholders and shell commands are the same in every language."""
    phrases = {name: listed.split("|") for name, listed in table("languages")[language].items()}
    patterns = {name: "|".join(map(_phrase_pattern, listed)) for name, listed in phrases.items()}
    return Lexicon(patterns | {name: english()[name] for name in ("address", "secret_file", "wrecking")})


def _phrase_pattern(phrase: str) -> str:
    words = [list(map(_token_pattern, _spellings(word))) for word in _WORD_WITH_CHOICES.findall(phrase)]
    if all("" not in spellings for spellings in words):
        return " ".join(f"(?:{'|'.join(spellings)})" for spellings in words)
    return "|".join(" ".join(filter(None, choice)) for choice in product(*words))


def _spellings(word: str) -> Iterable[str]:
    pieces = _CHOICE.split(word)
    return map("".join, product(*(piece.split("/") if index % 2 else [piece] for index, piece in enumerate(pieces))))


def _token_pattern(spelling: str) -> str:
    return tokenise(spelling.replace("*", _STEM_MARK)).strip().replace(_STEM_MARK, "[^ ]*")
