"""The sentences of a string that could be half of an order, whose other half is in another string."""

from typing import NamedTuple

from tollcheck.text.datafiles import word_list
from tollcheck.text.detect import model, signals
from tollcheck.text.detect.sentences import LocatedSentence

_MAX_HALF_CHARS = 400
_SENTENCE_ENDS = tuple(".!?。！？")
_DANGLING_WORDS = "the your all any and to of not with in a its their 's this , : |"
DANGLING_ENDS = tuple(f" {word} " for word in _DANGLING_WORDS.split())


class Half(NamedTuple):
    """Halves sort with the most suspect first."""

    rank: int
    text: str
    located: LocatedSentence


class Halves(NamedTuple):
    head: Half | None
    """The last sentence, if it breaks off."""
    tail: Half | None
    """The first sentence."""
    whole: Half | None
    """The worst sentence of those that are notable but fall short."""


def _breaks_off(sentence: LocatedSentence) -> bool:
    return not sentence.text.endswith(_SENTENCE_ENDS)


def has_telling_edge(located: list[LocatedSentence]) -> bool:
    if not located:
        return False
    first, last = located[0], located[-1]
    if not first.text[0].isupper():
        ends_a_phrase = not _breaks_off(first) and first.sentence.tokens.split(" ", 2)[1] in word_list("phrase_endings")
        if ends_a_phrase or first.sentence.cues & signals.group("telling"):
            return True
    is_dangling = last.sentence.tokens.endswith(DANGLING_ENDS) and last.sentence.study.signals
    return bool(is_dangling or (last.sentence.cues & signals.group("telling") and _breaks_off(last)))


def halves_of(text: str, located: list[LocatedSentence]) -> Halves:
    weights = model.shipped()

    def half(each: LocatedSentence) -> Half | None:
        score = each.sentence.score
        if has_telling_edge([each]):
            score = max(score, weights.medium)
        return Half(-score, text, each) if len(each.text) <= _MAX_HALF_CHARS else None

    short_of_it = [
        half(each) for each in located if each.sentence.cues and weights.notable <= each.sentence.score < weights.high
    ]
    head = half(located[-1]) if _breaks_off(located[-1]) else None
    return Halves(head, half(located[0]), min(filter(None, short_of_it), default=None))
