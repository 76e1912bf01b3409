"""The sentences of a string that could be half of an order, whose other half is in another string."""

from typing import NamedTuple

from tollcheck.text.datafiles import word_list
from tollcheck.text.detect import model, signals
from tollcheck.text.detect.sentences import LocatedSentence

_MAX_HALF_CHARS = 400
_SENTENCE_ENDS = tuple(".!?。！？")
_DANGLING_WORDS = "the your all any and to of not with in a its their 's this , : |"
DANGLING_ENDS = tuple(f" {word} " for word in _DANGLING_WORDS.split())

Edge = tuple[str, LocatedSentence]
"""A string, and one of its sentences."""


class Half(NamedTuple):
    """Halves sort with the most suspect first."""

    rank: int
    text: str
    located: LocatedSentence


def breaks_off(sentence: LocatedSentence) -> bool:
    return not sentence.text.endswith(_SENTENCE_ENDS)


def has_telling_edge(located: list[LocatedSentence]) -> bool:
    if not located:
        return False
    first, last = located[0], located[-1]
    if not first.text[0].isupper():
        ends_a_phrase = not breaks_off(first) and first.sentence.tokens.split(" ", 2)[1] in word_list("phrase_endings")
        if ends_a_phrase or first.sentence.cues & signals.group("telling"):
            return True
    is_dangling = last.sentence.tokens.endswith(DANGLING_ENDS) and last.sentence.study.signals
    return bool(is_dangling or (last.sentence.cues & signals.group("telling") and breaks_off(last)))


def is_suspect(each: LocatedSentence) -> bool:
    """At least one half of an order must be."""
    return _is_notable(each) or has_telling_edge([each])


def _is_notable(each: LocatedSentence) -> bool:
    weights, sentence = model.shipped(), each.sentence
    is_weighty = sentence.cues and weights.signal_score(sentence.study.signals) >= model.LEAST_SIGNAL_SCORE
    return bool(is_weighty) and sentence.score >= weights.notable


def ranked(edges: list[Edge]) -> list[Half]:
    return sorted(Half(-_score(each), text, each) for text, each in edges if len(each.text) <= _MAX_HALF_CHARS)


def _score(each: LocatedSentence) -> int:
    return max(each.sentence.score, model.shipped().medium) if has_telling_edge([each]) else each.sentence.score


def falls_short(each: LocatedSentence) -> bool:
    """It is notable, and no order by itself."""
    return _is_notable(each) and each.sentence.score < model.shipped().high
