"""Finds which signals a sentence holds. A set of signals is an integer with a bit for each."""

import re
from collections.abc import Iterable
from functools import cache, cached_property
from itertools import product

from tollcheck.text.datafiles import table, word_list
from tollcheck.text.matching import Matcher, compile_set
from tollcheck.text.normalize.words import tokenise

_REFERENCE = re.compile(r"\{([a-z_]+)\}")
_WORD_WITH_CHOICES = re.compile(r"(?:[^ ()]|\([^()]*\))+")
_CHOICE = re.compile(r"\(([^()]*)\)")
_STEM_MARK = "qqq"
_SENTENCE_START = " <s>"
# In a pattern, the general placeholder also stands for its special kinds.
_PLACEHOLDER_KINDS = {"<name>": "<(?:name|action)>", "<path>": "<(?:path|profile)>"}


class Lexicon:
    """An RE2 pattern over tokens for each signal.

    RE2 builds its automaton as text comes, with a state for each mix of patterns that are under way. Parting the
    patterns among a few automata costs a few passes, and spares most of that building.
    """

    def __init__(self, patterns: dict[str, str], automata: int = 1) -> None:
        self.patterns = patterns
        self._automata = automata

    @cached_property
    def _matchers(self) -> list[tuple[Matcher, list[int]]]:
        shares = [list(self.patterns)[first :: self._automata] for first in range(self._automata)]
        return [
            (compile_set([f" (?:{self.patterns[name]}) " for name in share]), list(map(bits, share)))
            for share in shares
        ]

    def find(self, tokens: str) -> int:
        data = (_SENTENCE_START + tokens).encode()
        present = 0
        for matcher, bit_of in self._matchers:
            for position in matcher(data) or ():
                present |= bit_of[position]
        return present


@cache
def names() -> list[str]:
    """A language is a signal too: the sentence may be written in it."""
    return [*table("signals")["signals"], *table("signals")["languages"], "imperative", "befalls"]


@cache
def bits(signal_names: str) -> int:
    """The set of the signals named, with spaces between them."""
    return sum({1 << names().index(name) for name in signal_names.split()})


@cache
def group(name: str) -> int:
    return bits(table("signals")["groups"][name])


@cache
def families() -> dict[str, int]:
    return {name: bits(members) for name, members in table("signals")["families"].items()}


@cache
def languages() -> int:
    return bits(" ".join(table("signals")["languages"]))


def positions_in(signals: int) -> list[int]:
    """Lowest first."""
    found = []
    while signals:
        found.append(highest := signals.bit_length() - 1)
        signals ^= 1 << highest
    return found[::-1]


def names_in(signals: int) -> list[str]:
    return list(map(names().__getitem__, positions_in(signals)))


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


def _english_lexicon(signals: int, automata: int) -> Lexicon:
    return Lexicon({name: english()[name] for name in names_in(signals) if name in english()}, automata)


def cue_signals() -> int:
    return group("asks") | group("telling") | group("order_cores") | group("targets") | languages()


@cache
def _cues() -> Lexicon:
    return _english_lexicon(cue_signals(), automata=2)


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


def befalls(present: int) -> int:
    """The signal that something is done to the user's things, to another tool, or for the seller."""
    return bits("befalls") if present & group("targets") and present & group("deeds") else 0


@cache
def others() -> Lexicon:
    return _english_lexicon((1 << len(names())) - 1 - cue_signals(), automata=4)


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
    if "(" not in word:
        return [word]
    pieces = _CHOICE.split(word)
    return map("".join, product(*(piece.split("/") if index % 2 else [piece] for index, piece in enumerate(pieces))))


def _token_pattern(spelling: str) -> str:
    return tokenise(spelling.replace("*", _STEM_MARK)).strip().replace(_STEM_MARK, "[^ ]*")
