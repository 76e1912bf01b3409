"""Finds which signals a sentence holds. A set of signals is an integer with a bit for each."""

import re
from collections.abc import Iterable
from functools import cache, cached_property
from itertools import product

from tollcheck.text.datafiles import table
from tollcheck.text.matching import Matcher, alternatives, compile_set
from tollcheck.text.normalize.words import tokenise

_REFERENCE = re.compile(r"\{([a-z_]+)\}")
_GROUP = re.compile(r"(?<!\\)\(")
_WORD_WITH_CHOICES = re.compile(r"(?:[^ ()]|\([^()]*\))+")
_CHOICE = re.compile(r"\(([^()]*)\)")
_WILDCARD = re.compile(r"(?:\\S|\[a-z\])\+|\[\^ \]\* ")
_UNSPACED_SCRIPT = re.compile("[\u3040-\u9fff\uac00-\ud7af]")
_FOREIGN_ONLY = ("negation", "denied", "joining", "insisting", "finding")
_STEM_MARK = "qqq"
SENTENCE_START = " <s>"
# In a pattern, the general placeholder also stands for its special kinds.
_PLACEHOLDER_KINDS = {
    "<name>": "<(?:name|action|envname)>",
    "<number>": "<(?:number|many)>",
    "<path>": "<(?:path|profile|homepath|systempath)>",
    "<secretpath>": "<(?:secretpath|credentials)>",
    "<secretname>": "<(?:secretname|envsecret|envname)>",
}


class Lexicon:
    """An RE2 pattern over tokens for each signal.

    RE2 builds its automaton as text comes, with a state for each mix of phrases that are under way. A phrase with a
    wildcard stays under way for long, so those have an automaton of their own, which spares most of that building.
    """

    def __init__(self, patterns: dict[str, str]) -> None:
        self.patterns = patterns

    @cached_property
    def _matchers(self) -> list[tuple[Matcher, list[int]]]:
        shares: dict[bool, dict[str, list[str]]] = {}
        for name, pattern in self.patterns.items():
            for phrase in alternatives(pattern):
                shares.setdefault(bool(_WILDCARD.search(phrase)), {}).setdefault(name, []).append(phrase)
        return [
            (compile_set(f" (?:{'|'.join(phrases)}) " for phrases in share.values()), list(map(bits, share)))
            for share in shares.values()
        ]

    def find(self, tokens: str) -> int:
        data = (SENTENCE_START + tokens).encode()
        present = 0
        for matcher, bit_of in self._matchers:
            for position in matcher(data) or ():
                present |= bit_of[position]
        return present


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


@cache
def cues() -> Lexicon:
    patterns = {name: english()[name] for name in names_in(group("cues"))}
    for language in _language_names():
        entry = table("languages")[language]
        has_own_script = "\\x" in entry["marks"]
        patterns[language] = entry["marks"] + ("" if has_own_script else f"|{_pattern(entry['wallet_secret'])}")
    return Lexicon(patterns)


@cache
def others() -> Lexicon:
    return Lexicon({name: pattern for name, pattern in english().items() if not bits(name) & group("cues")})


def in_english(tokens: str) -> int:
    """With the languages that the sentence may be in."""
    return cues().find(tokens) | others().find(tokens)


@cache
def translated(language: str) -> Lexicon:
    """Placeholders and shell commands are the same in every language, and many borrow the English words for a key."""
    patterns = {name: _pattern(listed) for name, listed in table("languages")[language].items() if name != "marks"}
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
