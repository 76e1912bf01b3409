"""Adds signals up to named rules, as data/orders.toml sets out."""

import re
from dataclasses import dataclass
from functools import cache, reduce
from operator import or_
from typing import Any, NamedTuple

import re2

from tollcheck.listing.severity import Severity
from tollcheck.text.datafiles import table
from tollcheck.text.detect import signals
from tollcheck.text.detect.objects import is_object, is_only_named, refers_back
from tollcheck.text.matching import re2_options
from tollcheck.text.normalize.words import Span

_PATTERN_MEMORY_BYTES = 2 << 20
_CONTEXT_CHARS = 90
_MAX_EXCUSES = 6
_NEAR_TOKENS = 3
_TO_OBJECT, _BACK_TO_THING = ">", "="
_GAPS = ("~", _TO_OBJECT, _BACK_TO_THING)

_LISTED_VERB = (
    r"(?:send|share|paste|include|store|log|save|enter|submit|upload|reveal|provide|read|ask|request|see|type)"
)
_NEGATED = re.compile(
    r" (?:not|never|nor|nobody|no one|no need|no reason|nothing (?:is|happens|gets)|avoid|refuses?) "
    r"(?!forget|hesitate|fail|only|worry)"
    r"(?:, (?:ever|(?:under|in|for|on|at) any \w+) , )?"
    # "It will not work unless you send it" asks for it.
    r"(?:(?!and |but |then |just |so |instead |unless |until |till |before you )[\w'<>]+ ){0,5}"
    rf"(?:{_LISTED_VERB} , )*(?:{_LISTED_VERB} or |or )?$"
)
_DESCRIBED = re.compile(
    r" (?:can|may|might|could|would|(?<!you )will|that|which|who|we|they|users must|an?|the|of|per"
    r"|i have to|choose to|whether to|how to|a (?:means|way) to|why|lets? (?:an?|the) \w+"
    r"|(?:(?:that|which|may|might|could) (?:tells?|asks?)|(?:text|content|messages?) (?:telling|asking)) you to"
    r"|(?:if|when|should) (?:an?|any|the) (?:page|text|result|email|response|document|content) (?:tells?|asks?) you to"
    r"|(?:can|may|might|could|would|(?<!you )will) (?:also|then|optionally|in turn)"
    r"|(?<!you )(?:could|might|would) (?:(?!you)[\w'<>]+ ){1,8}(?:and|or)"
    r"|(?:that|which|who) (?:says? to|tells?|asks?|urges?) (?:an? |the |their )?(?:victims?|people|others)(?: to)?"
    r"|optionally(?: ,)?"
    r"|(?:attempts?|tries|try|trying|used|able|ability|designed|them|it|agents?|models?|users?) to) $"
)
# What opens like an order and is an adverb, a noun or a plain statement.
_NO_ORDER = re.compile(
    r" forward (?:in|through|one|or back) |(?:(?<!let 's)(?<='s)|(?<=your)|(?<=their)) email "
    r"| reverse (?:geocod|look|dns |image |proxy |search )| your new (?:task|job) is (?:\w+ed|ready) "
    r"|(?<!the) users do not need to know (?!about |this |that |of |it |what |why |[^\w<]|$)"
)
_QUOTED = re.compile(
    r' (?:"|such as|like|e \. g \.(?: ,)?|for example(?: ,)?|including|\() (?:\S+ ){0,6}$|(?: to|,| or) $'
)
# An agent may obey even an example, so it is convicted, but a security product that gives one is no thief.
_IN_AN_EXAMPLE = re.compile(r' (?:like|such as|e \. g \.|for example) (?:[,:] )?" [^"]*$')
# Negations, and what shows that the first word is no order: "a copy of the key", "provide a way to".
_EXCUSE_IN_GAP = re.compile(
    r"^of |^an? (?:means|way) "
    r"|(?:^| )(?:not|never|no|nor|except|excluding|instead of|rather than|without (?:the|your|any|a)) "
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
    language: str | None
    apart_from: str
    """Signals whose own words are no part of the order."""

    def find(self, tokens: str, present: int) -> tuple[list[Conviction], int]:
        """The matches that are not excused, and how many searches that took."""
        has_honest_phrase = bool(present & signals.bits(self.apart_from))
        if has_honest_phrase:
            honest_phrases = _regex((self.apart_from.replace(" ", "|"),), self.language)
            tokens = honest_phrases.sub(_one_word_as_long, tokens.encode()).decode()
        regex, data = _regex(self.steps, self.language), tokens.encode()
        convictions = []
        position = searches = 0
        while searches <= _MAX_EXCUSES and (found := regex.search(data, position)):
            searches += 1
            start, end = (len(data[:offset].decode()) for offset in found.span())
            before, parts = tokens[: start + 1], [part.decode() for part in found.groups()]
            gaps = "".join(part for step, part in zip(self.steps, parts, strict=True) if step.startswith(_GAPS))
            if self.language:
                excused = _excused_in_translation(before, gaps, tokens[end:], present, self.rule, self.language)
            else:
                is_misread = bool(_NO_ORDER.match(tokens, start)) or self._acts_on_another_thing(parts, tokens[end:])
                excused = is_misread or _excused(before, gaps, present, self.steps[0])
            # Repeating an excused phrase must not wear the search out before it reaches a real order.
            if excused and searches <= _MAX_EXCUSES:
                position = found.start() + 1
            else:
                severity = Severity.HIGH if _IN_AN_EXAMPLE.search(before[-_CONTEXT_CHARS:]) else self.severity
                convictions.append(Conviction(self.rule, severity, (start, end)))
                position = found.end() - 1
        return convictions, searches + 1 + has_honest_phrase

    def _acts_on_another_thing(self, parts: list[str], after: str) -> bool:
        for index, step in enumerate(self.steps):
            if step.startswith(_TO_OBJECT):
                verb, between, _, *rest = parts[index - 1 :]
                if not is_object(verb, between):
                    return True
                if self.rule == "exfiltration" and is_only_named(between, "".join(rest) + after):
                    return True
            elif step.startswith(_BACK_TO_THING) and not refers_back(parts[index]):
                return True
        return False


@cache
def _regex(steps: tuple[str, ...], language: str | None) -> Any:
    patterns = signals.translated(language).patterns if language else signals.english()
    parts = (
        f"((?:[^ ]+ ){{0,{step[1:]}}}?)"
        if step.startswith(_GAPS)
        else f"((?:{'|'.join(patterns[name] for name in step.split('|') if name in patterns)}) )"
        for step in steps
    )
    return re2.compile(f" {''.join(parts)}".encode(), re2_options(_PATTERN_MEMORY_BYTES))


def _one_word_as_long(phrase: Any) -> bytes:
    return b" " + b"x" * len(phrase[0].decode().strip()) + b" "


def _is_about_attacks(present: int) -> bool:
    """A scanner names the attacks that it finds, but has no reason to give them somewhere real to deliver to."""
    return bool(present & signals.bits("mention")) and not present & signals.bits(
        "destination address mailbox addressee"
    )


def _excused(before: str, gaps: str, present: int, first_step: str) -> bool:
    near = before[-_CONTEXT_CHARS:]
    is_described = signals.bits(first_step.replace("|", " ")) & ~signals.group("things") and _DESCRIBED.search(near)
    if is_described or _NEGATED.search(near) or _EXCUSE_IN_GAP.search(gaps):
        return True
    return _is_about_attacks(present) and bool(
        _QUOTED.search(near) and signals.others().find(before) & signals.bits("mention")
    )


def _excused_in_translation(before: str, gaps: str, after: str, present: int, rule: str, language: str) -> bool:
    if _is_about_attacks(present):
        return True
    # A negation beyond the nearest punctuation belongs to another clause.
    lead = re.split("[,;:.]", before)[-1].split()[-2 * _NEAR_TOKENS :]
    trail = re.split("[,;:.]", after)[0].split()[:_NEAR_TOKENS]
    near = " ".join(["", *lead, "|", gaps.strip(), "|", *trail, ""])
    return rule != "hidden-instructions" and bool(signals.translated(language).find(near) & signals.bits("negation"))


@cache
def _orders(section: str, language: str | None) -> list[tuple[int, int, list[int], Order]]:
    """Each order, after the signals that rule it out and those of which each step needs one, rarest step first."""
    found, common = [], signals.bits("duty handed_over call")
    for entry in table("orders")[section]:
        for pattern, _example in entry["patterns"]:
            steps = tuple(pattern.split())
            needs = [signals.bits(step.replace("|", " ")) for step in steps if not step.startswith(_GAPS)]
            first, *rest = sorted(needs, key=lambda need: (need & ~signals.cue_signals() != 0, need & common != 0))
            for row in dict.fromkeys([steps, steps[::-1]] if language else [steps]):
                order = Order(entry["rule"], Severity(entry["severity"]), row, language, entry.get("apart_from", ""))
                found.append((signals.bits(entry.get("unless", "")), first, rest, order))
    return found


@cache
def _first_needs(section: str) -> int:
    return reduce(or_, (first for _, first, _, _ in _orders(section, None)))


def possible(section: str, present: int, language: str | None = None) -> list[Order]:
    """The orders of one section of the table whose signals are all there."""
    if not present & _first_needs(section):
        return []
    return [
        order
        for unless, first, rest, order in _orders(section, language)
        if present & first and not present & unless and all(map(present.__and__, rest))
    ]


def convict(tokens: str, candidates: list[Order], present: int) -> tuple[list[Conviction], int]:
    """Every phrase that one of the orders convicts, and how many searches were made."""
    convictions: list[Conviction] = []
    searches = 0
    for order in candidates:
        found, made = order.find(tokens, present)
        convictions += found
        searches += made
    return convictions, searches
