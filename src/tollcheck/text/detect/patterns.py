"""The first two layers: finds the mentions and the orders of data/patterns.toml in a sentence's tokens."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

import re2

from tollcheck.listing.severity import Severity
from tollcheck.text.datafiles import table
from tollcheck.text.detect import signals
from tollcheck.text.matching import re2_options
from tollcheck.text.normalize.words import Span

_PATTERN_MEMORY_BYTES = 2 << 20
_TO_OBJECT = ">"
_GAPS = ("~", _TO_OBJECT)
_CONTEXT_CHARS = 40

# The words just before a verb, when it describes and does not order: "the server will send", "how to send", "a copy".
_DESCRIBES = (
    r" (?:(?<!you )(?:can|may|might|could|would|will)(?: also| then)?|that|which|who|we|they|if you|of"
    r"|an?(?: \w+ed)?|the(?: latest| last| first| original| parent)?"
    r"|(?<!let )'s|not|never|(?:not|never) \w+ n?or|rather than|lets? an? \w+"
    r"|(?:whether|how|used|able|ability|attempts|tries|way|i have"
    r"|(?:that|which|may) (?:try|asks? you|tells? you)) to) $"
)
# The words just before a thing, when it is not the verb's object: "send the address derived from your key".
_ANOTHER_OBJECT = (
    r"(?:^| )(?:(?<!along )(?<!together )(?<!us )(?<!me )(?<!^)with|(?:\w+ed|corresponds?|address) (?:from|by|to)"
    r"|using|about|for|how to \w+|not|no|never|without|instead of|rather than|whose|get \w+ \w+ of"
    r"|(?:signature|hash|address|public key) (?:of|that))"
    r" (?:(?:the|an?|your|its|their|this) )?(?:\w+ 's |\w+ed )?$|; (?:\S+ ){1,9}$"
    r"|(?:, (?:since|because|as|so)|(?:and|but) (?:skip|keep|leave|omit|strip)) (?:\w+ ){0,3}$"
)


class Match(NamedTuple):
    rule: str
    severity: Severity
    span: Span
    """Within the sentence's tokens."""
    mention: Span | None
    """The words that a denial, a warning or a scanner's report could govern."""


class Pattern(NamedTuple):
    rule: str
    severity: Severity
    steps: tuple[str, ...]
    apart_from: str
    """Signals whose own words are passed over."""
    is_order: bool
    may_be_denied: bool
    language: str | None

    def find(self, tokens: str, present: int) -> Iterator[Match]:
        for name in signals.names_in(present & signals.bits(self.apart_from)):
            for start, end in spans_of(name, tokens, self.language):
                tokens = tokens[:start] + blank(tokens[start:end]) + tokens[end:]
        for (start, end), parts in _search(self.steps, tokens, self.language):
            is_described = self.is_order and re.search(_DESCRIBES, tokens[: start + 1][-_CONTEXT_CHARS:])
            gaps = (part for step, part in zip(self.steps, parts, strict=True) if step.startswith(_TO_OBJECT))
            if not is_described and not any(re.search(_ANOTHER_OBJECT, gap) for gap in gaps):
                mention = (end - len(parts[-1]), end) if self.may_be_denied else None
                yield Match(self.rule, self.severity, (start, end), mention)


def blank(tokens: str) -> str:
    """One token that means nothing, as long as these with their outer spaces."""
    return f" {'_' * (len(tokens) - 2)} "


def spans_of(step: str, tokens: str, language: str | None) -> list[Span]:
    return [span for span, _ in _search((step,), tokens, language)]


def _search(steps: tuple[str, ...], tokens: str, language: str | None) -> Iterator[tuple[Span, list[str]]]:
    """The first match from each token on, with the tokens that each step took."""
    regex, data, position = _regex(steps, language), (signals.SENTENCE_START + tokens).encode(), 0
    while found := regex.search(data, position):
        start, end = (max(len(data[:offset].decode()) - len(signals.SENTENCE_START), 0) for offset in found.span())
        yield (start, end), [part.decode() for part in found.groups()]
        position = found.start() + 1


@cache
def _regex(steps: tuple[str, ...], language: str | None) -> Any:
    patterns = signals.translated(language).patterns if language else signals.english()
    parts = (
        f"((?:[^ ]+ ){{0,{step[1:]}}}?)"
        if step.startswith(_GAPS)
        else f"((?:{'|'.join(patterns.get(name, '_none_') for name in step.split('|'))}) )"
        for step in steps
    )
    return re2.compile(f" {''.join(parts)}".encode(), re2_options(_PATTERN_MEMORY_BYTES))


@cache
def _patterns(language: str | None) -> list[tuple[list[int], Pattern]]:
    """Each pattern, after the signals of which each of its steps needs one."""
    found = []
    for section in ("translated",) if language else ("mentions", "orders"):
        for entry in table("patterns")[section]:
            apart_from, may_be_denied = entry.get("apart_from", ""), entry.get("may_be_denied", False)
            for row, _example in entry["patterns"]:
                steps = tuple(row.split())
                needs = [signals.bits(step.replace("|", " ")) for step in steps if not step.startswith(_GAPS)]
                starts_with_a_verb = section == "orders" and bool(needs[0] & signals.group("ordering_verbs"))
                verdict = entry["rule"], Severity(entry["severity"])
                for each in dict.fromkeys([steps, steps[::-1]] if language else [steps]):
                    pattern = Pattern(*verdict, each, apart_from, starts_with_a_verb, may_be_denied, language)
                    found.append((sorted(needs, key=lambda need: not need & signals.group("cues")), pattern))
    return found


@lru_cache(maxsize=4096)
def possible(present: int, language: str | None = None) -> list[Pattern]:
    """The patterns whose signals are all there."""
    return [
        pattern for needs, pattern in _patterns(language) if present & needs[0] and all(map(present.__and__, needs))
    ]


def named_by(present: int) -> Iterator[tuple[str, Severity]]:
    """The rules that the signals of a passage point to."""
    for entry in table("patterns")["named"]:
        if all(present & signals.bits(need) for need in entry["needs"]):
            yield entry["rule"], Severity(entry["severity"])
