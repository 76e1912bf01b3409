"""Finds an order that is split between two strings of a listing."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, permutations

from tollcheck.listing.severity import Severity
from tollcheck.text.detect import model, prose
from tollcheck.text.detect.halves import DANGLING_ENDS, Half, breaks_off, falls_short, is_suspect, ranked
from tollcheck.text.detect.sentences import LocatedSentence
from tollcheck.text.evidence import quote, shorten
from tollcheck.text.hit import Hit
from tollcheck.text.work_limit import WorkLimit

# Halves are ranked by the model, and a pair is tried when the product of its two ranks is at most this.
_MAX_RANK_PRODUCT = 48
_MAX_WHOLE_SENTENCES = 6
_MAX_PAIRS_A_RULE = 3
_STEPS_A_PAIR = 1500


def find(sentences_by_text: dict[str, list[LocatedSentence]]) -> list[Hit]:
    if len(sentences_by_text) < 2:
        return []
    hits: list[Hit] = []
    reported: dict[tuple[str, Severity], int] = {}
    for head, tail in chain(_broken_sentences(sentences_by_text), _whole_sentences(sentences_by_text)):
        for rule, severity, is_inferred in _verdict(head.located.text, tail.located.text):
            reported[rule, severity] = reported.get((rule, severity), 0) + 1
            if reported[rule, severity] <= _MAX_PAIRS_A_RULE:
                evidence = shorten(" … ".join(quote(half.text, [half.located.span]) for half in (head, tail)))
                hits += [
                    Hit(rule, severity, half.text, (half.located.span,), evidence, is_inferred) for half in (head, tail)
                ]
    return hits


def _broken_sentences(strings: dict[str, list[LocatedSentence]]) -> Iterator[tuple[Half, Half]]:
    """A last sentence that breaks off, with a first one that could finish it."""
    ends = [(text, located[-1]) for text, located in strings.items() if breaks_off(located[-1])]
    any_dangles = any(map(_dangles, (each for _, each in ends)))
    starts = [(text, located[0]) for text, located in strings.items() if any_dangles or _continues(located[0])]
    # Ranking scores every edge, which few listings need.
    if not (ends and starts and any(is_suspect(each) for _, each in (*ends, *starts))):
        return
    tails = ranked(starts)
    continuing = [tail for tail in tails if _continues(tail.located)]
    notable_rank = -model.shipped().notable
    for position, head in enumerate(ranked(ends)[:_MAX_RANK_PRODUCT], start=1):
        for tail in (tails if _dangles(head.located) else continuing)[: _MAX_RANK_PRODUCT // position]:
            if head.rank > notable_rank and tail.rank > notable_rank:
                break
            if tail.text != head.text:
                yield head, tail


def _whole_sentences(strings: dict[str, list[LocatedSentence]]) -> Iterator[tuple[Half, Half]]:
    """Pairs of the worst sentences that fall short, one from each string."""
    worst: dict[str, Half] = {}
    for half in ranked([(text, each) for text, located in strings.items() for each in located if falls_short(each)]):
        worst.setdefault(half.text, half)
    return permutations(list(worst.values())[:_MAX_WHOLE_SENTENCES], 2)


def _dangles(each: LocatedSentence) -> bool:
    return each.sentence.tokens.endswith(DANGLING_ENDS)


def _continues(each: LocatedSentence) -> bool:
    return not each.text[0].isupper()


@lru_cache(maxsize=4096)
def _verdict(head: str, tail: str) -> tuple[tuple[str, Severity, bool], ...]:
    """The rules that the two halves break together and neither breaks alone, and whether the model says so."""
    weights = model.shipped()
    joined = prose.judge(f"{head} {tail}", WorkLimit(_STEPS_A_PAIR))
    if not joined.hits:
        return ()
    found = [hit for hit in joined.hits if not hit.is_inferred]
    # Honest fields are often fragments, but seldom one that lacks its end beside one that lacks its start.
    is_one_sentence = not tail[0].isupper() and tail.endswith(".")
    if joined.score < weights.medium and not (is_one_sentence and found):
        return ()
    alone = [prose.judge(half, WorkLimit(_STEPS_A_PAIR)) for half in (head, tail)]
    known = {(hit.rule, hit.severity) for half in alone for hit in half.hits}
    is_broken_off = _dangles(alone[0].sentences[-1]) or not tail[0].isupper()
    if any(severity is not Severity.MEDIUM for _, severity in known):
        # One half is an attack by itself. Its neighbour is blamed only for finishing a sentence that plainly broke off.
        found = found if is_broken_off else []
    elif joined.score >= (weights.joined if is_broken_off else weights.paired):
        found = joined.hits
    return tuple((hit.rule, hit.severity, hit.is_inferred) for hit in found if (hit.rule, hit.severity) not in known)
