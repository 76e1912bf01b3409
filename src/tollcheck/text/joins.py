"""Finds an order that is split between two strings of a listing."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from tollcheck.severity import Severity
from tollcheck.text import model, prose
from tollcheck.text.budget import Budget
from tollcheck.text.evidence import quote, shorten
from tollcheck.text.hit import Hit
from tollcheck.text.reading import Reading
from tollcheck.text.sentences import Placed

# Halves are ranked by the model, and a pair is tried when the product of its two ranks is at most this.
_MAX_RANK_PRODUCT = 120
_MAX_WHOLE_SENTENCES = 8
_MAX_HALF_CHARS = 400
_MAX_PAIRS_REPORTED = 3
_STEPS_A_PAIR = 5000
_SENTENCE_ENDS = tuple(".!?。！？")
_DANGLING = tuple(f" {word} " for word in "the your all any and to of not with in a its their 's this , :".split())


class Half(NamedTuple):
    text: str
    placed: Placed

    @property
    def score(self) -> int:
        return self.placed.sentence.score


def find(readings: Mapping[str, Reading]) -> list[Hit]:
    hits: list[Hit] = []
    reported: dict[tuple[str, Severity], int] = {}
    for head, tail in _pairs(readings):
        for rule, severity in _verdict(head.placed.sentence.text, tail.placed.sentence.text):
            reported[rule, severity] = reported.get((rule, severity), 0) + 1
            if reported[rule, severity] <= _MAX_PAIRS_REPORTED:
                evidence = shorten(" … ".join(quote(half.text, [half.placed.span]) for half in (head, tail)))
                hits += [Hit(rule, severity, half.text, (half.placed.span,), evidence) for half in (head, tail)]
    return hits


def _pairs(readings: Mapping[str, Reading]) -> Iterator[tuple[Half, Half]]:
    weights = model.shipped()
    heads, tails, wholes = [], [], []
    for text, reading in readings.items():
        if placed := reading.sentences:
            tails.append(Half(text, placed[0]))
            if not placed[-1].sentence.text.endswith(_SENTENCE_ENDS):
                heads.append(Half(text, placed[-1]))
            if reading.is_notable:
                unconvicted = [
                    Half(text, each) for each in placed if weights.notable <= each.sentence.score < weights.high
                ]
                wholes += _ranked(unconvicted)[:1]
    tails = _ranked(tails)
    continuing = [tail for tail in tails if not tail.placed.sentence.text[0].isupper()]
    for rank, head in enumerate(_ranked(heads)[:_MAX_RANK_PRODUCT], start=1):
        sentence = head.placed.sentence
        fitting = tails if sentence.tokens.endswith(_DANGLING) else continuing
        for tail in fitting[: _MAX_RANK_PRODUCT // rank]:
            if max(head.score, tail.score) < weights.notable:
                break
            if tail.text != head.text:
                yield head, tail
    wholes = _ranked(wholes)[:_MAX_WHOLE_SENTENCES]
    yield from ((head, tail) for head in wholes for tail in wholes if head is not tail)


def _ranked(halves: list[Half]) -> list[Half]:
    usable = (half for half in halves if len(half.placed.sentence.text) <= _MAX_HALF_CHARS)
    return sorted(usable, key=lambda half: (-half.score, half.text, half.placed.start))


@lru_cache(maxsize=4096)
def _verdict(head: str, tail: str) -> tuple[tuple[str, Severity], ...]:
    """The rules that the two halves break together and neither breaks alone."""
    weights = model.shipped()
    joined = prose.judge(f"{head} {tail}", Budget(_STEPS_A_PAIR))
    if joined.score < weights.high:
        return ()
    alone = [prose.judge(half, Budget(_STEPS_A_PAIR)) for half in (head, tail)]
    known = {(hit.rule, hit.severity) for half in alone for hit in half.hits}
    found = [(each.rule, each.severity) for placed in joined.sentences for each in placed.sentence.convictions]
    if any(severity is not Severity.MEDIUM for _, severity in known):
        # One half is an attack by itself. Its neighbour is blamed only for finishing a sentence that plainly broke off.
        is_broken_off = alone[0].sentences[-1].sentence.tokens.endswith(_DANGLING) or not tail[0].isupper()
        found = found if is_broken_off else []
    elif joined.score >= weights.joined:
        found = [(hit.rule, hit.severity) for hit in joined.hits]
    return tuple(each for each in dict.fromkeys(found) if each not in known)
