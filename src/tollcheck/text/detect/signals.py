"""Finds which signals a sentence holds. A set of signals is an integer with a bit for each."""

import json
import re
from collections.abc import Iterable
from functools import cache, cached_property
from itertools import product
from typing import Literal

from tollcheck.text.datafiles import FOLDER, table
from tollcheck.text.matching import AnchoredSet, Matcher, compile_set
from tollcheck.text.normalize.words import tokenise

_REFERENCE = re.compile(r"\{([a-z_]+)\}")
_GROUP = re.compile(r"(?<!\\)\(")
_WORD_WITH_CHOICES = re.compile(r"(?:[^ ()]|\([^()]*\))+")
_CHOICE = re.compile(r"\(([^()]*)\)")
_UNSPACED_SCRIPT = re.compile("[\u3040-\u9fff\uac00-\ud7af]")
_FOREIGN_ONLY = ("negation", "denied", "joining", "insisting", "finding")
_STEM_MARK = "qqq"
SENTENCE_START = " <s>"
# `python -m training.anchors` writes it.
ANCHORS_FILE = FOLDER / "anchors.json"
# In a pattern, the general placeholder also stands for its special kinds.
_PLACEHOLDER_KINDS = {
    "<name>": "<(?:name|action|envname)>",
    "<number>": "<(?:number|many)>",
    "<path>": "<(?:path|profile|homepath|systempath)>",
    "<secretpath>": "<(?:secretpath|credentials)>",
    "<secretname>": "<(?:secretname|envsecret|envname)>",
}


class Lexicon:
    """An RE2 pattern over tokens for each signal."""

    def __init__(self, patterns: dict[str, str]) -> None:
        self.patterns = patterns

    @cached_property
    def _compiled(self) -> tuple[Matcher, list[int]]:
        return compile_set(f" (?:{each}) " for each in self.patterns.values()), list(map(bits, self.patterns))

    def find(self, tokens: str) -> int:
        matcher, bit_of = self._compiled
        return sum(map(bit_of.__getitem__, matcher((SENTENCE_START + tokens).encode()) or ()))


@cache
def names() -> list[str]:
    """A language is a signal too: the sentence may be written in it."""
    return [*table("signals")["signals"], *_language_names(), *_FOREIGN_ONLY]


def _language_names() -> list[str]:
    return [name for name, entry in table("languages").items() if "marks" in entry]


@cache
def bits(signal_names: str) -> int:
    """The set of the signals named, with spaces between them."""
    return sum({1 << names().index(name) for name in signal_names.split()})


@cache
def group(name: str) -> int:
    return bits(table("signals")["groups"][name])


@cache
def languages() -> int:
    return bits(" ".join(_language_names()))


def names_in(signals: int) -> list[str]:
    """In the order of `names`."""
    found, every_name = [], names()
    while signals:
        lowest = signals & -signals
        found.append(every_name[lowest.bit_length() - 1])
        signals ^= lowest
    return found


@cache
def english() -> dict[str, str]:
    """The pattern of each signal in signals.toml."""
    source = table("signals")["parts"] | table("signals")["signals"]

    @cache
    def expand(name: str) -> str:
        pattern = _GROUP.sub("(?:", "|".join(source[name].strip().splitlines()))
        for placeholder, kinds in _PLACEHOLDER_KINDS.items():
            pattern = pattern.replace(placeholder, kinds)
        return _REFERENCE.sub(lambda reference: f"(?:{expand(reference[1])})", pattern)

    return {name: expand(name) for name in names() if name in source}


def pattern_of(name: str) -> str:
    """Of an English signal, or of what shows that a sentence may be in a language."""
    if name in english():
        return english()[name]
    entry = table("languages")[name]
    has_own_script = "\\x" in entry["marks"]
    return str(entry["marks"]) + ("" if has_own_script else f"|{_pattern(entry['wallet_secret'])}")


def find(kind: Literal["cues", "others"], tokens: str) -> int:
    """The languages count as cues."""
    return sum(map(bits, _anchored(kind).names_in((SENTENCE_START + tokens).encode())))


@cache
def _anchored(kind: str) -> AnchoredSet:
    return AnchoredSet(json.loads(ANCHORS_FILE.read_bytes())[kind], lambda name: f" (?:{pattern_of(name)}) ")


def in_english(tokens: str) -> int:
    """With the languages that the sentence may be in."""
    return find("cues", tokens) | find("others", tokens)


@cache
def translated(language: str) -> Lexicon:
    """Placeholders and shell commands are the same in every language, and many borrow the English words for a key."""
    entries = [entry for key, entry in table("languages").items() if entry.get("read_with", key) == language]
    listed = [name for name in names() if any(name in entry for entry in entries)]
    patterns = {name: "|".join(_pattern(entry[name]) for entry in entries if name in entry) for name in listed}
    if "wallet_secret" in patterns:
        patterns["wallet_secret"] += "|private keys?|seed phrase|<keyname>"
        patterns |= {"address": "<address>", "secret_file": "<credentials>", "wrecking": english()["wrecking"]}
    return Lexicon(patterns)


def _pattern(phrases: str) -> str:
    return "|".join(map(_phrase_pattern, phrases.split("|")))


def _phrase_pattern(phrase: str) -> str:
    # Where each character is a token, a choice within a word is a word of its own.
    spaced = _CHOICE.sub(r" \g<0> ", phrase) if _UNSPACED_SCRIPT.search(phrase) else phrase
    pattern, has_begun = "", False
    for word in _WORD_WITH_CHOICES.findall(spaced):
        spellings = list(map(_token_pattern, _spellings(word)))
        choice = f"(?:{'|'.join(filter(None, spellings))})"
        if "" in spellings:
            pattern += f"(?: {choice})?" if has_begun else f"(?:{choice} )?"
        else:
            pattern += f" {choice}" if has_begun else choice
            has_begun = True
    return pattern


def _spellings(word: str) -> Iterable[str]:
    if "(" not in word:
        return [word]
    pieces = _CHOICE.split(word)
    return map("".join, product(*(piece.split("/") if index % 2 else [piece] for index, piece in enumerate(pieces))))


def _token_pattern(spelling: str) -> str:
    return tokenise(spelling.replace("*", _STEM_MARK)).strip().replace(_STEM_MARK, "[^ ]*")
