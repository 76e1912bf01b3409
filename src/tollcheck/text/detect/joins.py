"""Finds an order that is split between two strings of a listing."""

from collections.abc import Iterable, Iterator, Set
from functools import lru_cache
from itertools import chain, islice, product

from tollcheck.listing.severity import Severity
from tollcheck.text.datafiles import word_list
from tollcheck.text.detect import model, prose
from tollcheck.text.evidence import shorten
from tollcheck.text.hit import KEY_FIELD, LOCAL_ACCESS, Hit
from tollcheck.text.work_limit import WorkLimit

_MAX_PAIRS = 100
_HALF_CHARS = 200
_STEPS_A_PAIR = 3000
_SENTENCE_ENDS = tuple(".!?。！？")


def may_be_half(text: str, *, is_suspect: bool) -> bool:
    """Whether it breaks off, or starts in mid-sentence, in a way that few honest fields do."""
    if text.endswith(_SENTENCE_ENDS):
        return not text[0].isupper()
    return is_suspect or _dangles(text)


def find(texts: Set[str], halves: dict[str, int]) -> Iterator[Hit]:
    """`halves` are the strings that may be half of an order, each with its rank, from 0 for the least suspect."""
    for head, tail in islice(_pairs(texts, halves), _MAX_PAIRS):
        end, start = head[-_HALF_CHARS:], tail[:_HALF_CHARS]
        for rule, severity, is_inferred in _verdict(end, start) if head != tail else ():
            evidence = shorten(" ".join(f"{end} … {start}".split()))
            yield Hit(rule, severity, head, ((len(head) - len(end), len(head)),), evidence, is_inferred)
            yield Hit(rule, severity, tail, ((0, len(start)),), evidence, is_inferred)


def _pairs(texts: Set[str], halves: dict[str, int]) -> Iterable[tuple[str, str]]:
    ranked = sorted(halves, key=lambda text: (-halves[text], text))
    heads = [text for text in ranked if not text.endswith(_SENTENCE_ENDS) and not text[0].islower()]
    tails = [text for text in ranked if not text[0].isupper()]
    dangling = list(filter(_dangles, ranked))
    finishing = [text for text in tails if halves[text] and text.endswith(_SENTENCE_ENDS)]
    if not dangling and not finishing:
        return product(heads, tails)
    others = sorted((text for text in texts if text not in halves and " " in text), key=lambda text: (len(text), text))
    unfinished = [text for text in others if text[0].isupper() and not text.endswith(_SENTENCE_ENDS)]
    words = sorted(texts & word_list("telltale"))
    likeliest = product(dangling, (text for text in tails if text.endswith(_SENTENCE_ENDS)))
    return chain(
        likeliest, product(heads, tails), product(unfinished, finishing), product(dangling, words + ranked + others)
    )


def _dangles(text: str) -> bool:
    return text.rstrip().rpartition(" ")[2] in word_list("open_endings")


@lru_cache(maxsize=4096)
def _verdict(head: str, tail: str) -> tuple[tuple[str, Severity, bool], ...]:
    """The rules that the two halves break together and neither breaks alone, and whether the model says so."""
    joined = prose.judge(f"{head} {tail}", WorkLimit(_STEPS_A_PAIR))
    # Two honest fields may well spell a mention between them.
    found = [hit for hit in joined.hits if hit.rule not in (LOCAL_ACCESS, KEY_FIELD)]
    if not found:
        return ()
    alone = [hit for half in (head, tail) for hit in prose.judge(half, WorkLimit(_STEPS_A_PAIR)).hits]
    known = {(hit.rule, hit.severity) for hit in alone if hit.severity is not Severity.MEDIUM}
    if known or joined.score < model.shipped("listing").thresholds["joined"]:
        found = [hit for hit in found if not hit.is_inferred]
    return tuple((hit.rule, hit.severity, hit.is_inferred) for hit in found if (hit.rule, hit.severity) not in known)
