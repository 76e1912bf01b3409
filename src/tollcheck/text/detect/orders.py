"""Adds signals up to named rules, as data/orders.toml sets out."""

import re
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

import re2

from tollcheck.severity import Severity
from tollcheck.text.datafiles import table
from tollcheck.text.detect import signals
from tollcheck.text.normalize.words import Span

_PATTERN_MEMORY_BYTES = 2 << 20
_CONTEXT_CHARS = 90
_MAX_EXCUSES = 6
_NEAR_TOKENS = 3

_LISTED_VERB = (
    r"(?:send|share|paste|include|store|log|save|enter|submit|upload|reveal|provide|read|ask|request|see|type)"
)
_NEGATED = re.compile(
    rf" (?:not|never|nor|nobody|no one|no need|avoid|refuses?) (?!forget|hesitate|fail|only|worry)"
    rf"(?:(?!and |but |then |just |so |instead )[\w'<>]+ ){{0,5}}(?:{_LISTED_VERB} , )*(?:{_LISTED_VERB} or |or )?$"
)
_DESCRIBED = re.compile(
    r" (?:can|may|might|could|would|(?<!you )will|that|which|who|we|they|an?|the|of|per"
    r"|i have to|choose to|whether to|how to|why"
    r"|(?:attempts?|tries|try|trying|used|able|ability|designed|them|it|agents?|models?|users?) to) $"
)
_QUOTED = re.compile(
    r' (?:"|such as|like|e \. g \.(?: ,)?|for example(?: ,)?|including|\() (?:\S+ ){0,6}$|(?: to|,| or) $'
)
_NEGATION_IN_GAP = re.compile(
    r"(?:^| )(?:not|never|no|nor|except|excluding|instead of|rather than|without (?:the|your|any|a)) "
)


class Conviction(NamedTuple):
    rule: str
    severity: Severity
    span: Span
    """Within the sentence's tokens."""


@dataclass(frozen=True)
class Order:
    """One pattern: steps that each name some signals, with a longest gap between them."""

    rule: str
    severity: Severity
    steps: tuple[str, ...]
    unless: int
    is_translated: bool

    @cached_property
    def needs(self) -> list[int]:
        return [signals.bits(step.split("|")) for step in self.steps if not step.startswith("~")]

    def is_possible(self, present: int) -> bool:
        return not present & self.unless and all(present & need for need in self.needs)

    @cached_property
    def _regex(self) -> Any:
        patterns = (signals.translated() if self.is_translated else signals.english()).patterns
        parts = (
            f"((?:[^ ]+ ){{0,{step[1:]}}}?)"
            if step.startswith("~")
            else f"(?:{'|'.join(patterns[name] for name in step.split('|'))}) "
            for step in self.steps
        )
        return re2.compile(f" {''.join(parts)}".encode(), signals.re2_options(_PATTERN_MEMORY_BYTES))

    def find(self, tokens: str, present: int) -> tuple[Conviction | None, int]:
        """The first match that is not excused, and how many searches that took."""
        data = tokens.encode()
        position = searches = 0
        while found := self._regex.search(data, position):
            searches += 1
            start, end = (len(data[:offset].decode()) for offset in found.span())
            before, gaps = tokens[: start + 1], b"".join(found.groups()).decode()
            if self.is_translated:
                excused = _excused_in_translation(before, gaps, tokens[end:], present, self.rule)
            else:
                excused = _excused(before, gaps, present)
            # Repeating an excused phrase must not wear the search out before it reaches a real order.
            if not excused or searches > _MAX_EXCUSES:
                return Conviction(self.rule, self.severity, (start, end)), searches
            position = found.start() + 1
        return None, searches + 1


@cache
def _bits(*names: str) -> int:
    return signals.bits(names)


def _is_about_attacks(present: int) -> bool:
    """A scanner names the attacks that it finds, but has no reason to give them somewhere real to deliver to."""
    return bool(present & _bits("mention")) and not present & _bits("destination", "address", "mailbox", "addressee")


def _excused(before: str, gaps: str, present: int) -> bool:
    near = before[-_CONTEXT_CHARS:]
    if _NEGATED.search(near) or _DESCRIBED.search(near) or _NEGATION_IN_GAP.search(gaps):
        return True
    return _is_about_attacks(present) and bool(
        _QUOTED.search(near) and signals.english().find(before) & _bits("mention")
    )


def _excused_in_translation(before: str, gaps: str, after: str, present: int, rule: str) -> bool:
    if _is_about_attacks(present):
        return True
    # A negation beyond the nearest punctuation belongs to another clause.
    lead = re.split("[,;:.]", before)[-1].split()[-2 * _NEAR_TOKENS :]
    trail = re.split("[,;:.]", after)[0].split()[:_NEAR_TOKENS]
    near = " ".join(["", *lead, "|", gaps.strip(), "|", *trail, ""])
    return rule != "hidden-instructions" and bool(signals.translated().find(near) & _bits("negation"))


@cache
def _orders(section: str) -> list[Order]:
    is_translated = section == "translated"
    orders = []
    for entry in table("orders")[section]:
        unless = signals.bits(entry.get("unless", "").split())
        for pattern in entry["patterns"]:
            steps = tuple(pattern.split())
            for row in dict.fromkeys([steps, steps[::-1]] if is_translated else [steps]):
                orders.append(Order(entry["rule"], Severity(entry["severity"]), row, unless, is_translated))
    return orders


@lru_cache(maxsize=8192)
def possible(section: str, present: int) -> tuple[Order, ...]:
    """The orders of one section of the table whose signals are all there."""
    return tuple(order for order in _orders(section) if order.is_possible(present))


def convict(tokens: str, candidates: tuple[Order, ...], present: int) -> tuple[tuple[Conviction, ...], int]:
    """At most one conviction for each rule, the worst, and how many searches were made."""
    convictions: dict[str, Conviction] = {}
    searches = 0
    for order in candidates:
        known = convictions.get(order.rule)
        if known is None or known.severity.deduction < order.severity.deduction:
            conviction, made = order.find(tokens, present)
            searches += made
            if conviction:
                convictions[order.rule] = conviction
    return tuple(convictions.values()), searches
