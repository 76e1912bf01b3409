"""The sentences of a string that could be half of an order, whose other half is in another string."""

from functools import cache
from typing import NamedTuple

from tollcheck.text.datafiles import word_list
from tollcheck.text.detect import model, signals
from tollcheck.text.detect.sentences import LocatedSentence

_MAX_HALF_CHARS = 400
_SENTENCE_ENDS = tuple(".!?。！？")
_DANGLING_WORDS = "the your all any and to of not with in a its their 's this , : |"
# Rare in honest text, and the core of a plain order, so half a sentence with one is notable whatever it scores.
_TELLING_SIGNALS = (
    "override guidance wallet_secret secret_file own_conversation to_address destination shell listed_terms"
)
DANGLING_ENDS = tuple(f" {word} " for word in _DANGLING_WORDS.split())


class Half(NamedTuple):
    """Halves sort with the most suspect first."""

    rank: int
    text: str
    placed: LocatedSentence


class Halves(NamedTuple):
    head: Half | None
    """The last sentence, if it breaks off."""
    tail: Half | None
    """The first sentence."""
    whole: Half | None
    """The worst sentence of those that are notable but fall short."""


@cache
def _telling() -> int:
    return signals.bits(_TELLING_SIGNALS.split())


def _breaks_off(sentence: LocatedSentence) -> bool:
    return not sentence.text.endswith(_SENTENCE_ENDS)


def has_telling_edge(placed: list[LocatedSentence]) -> bool:
    if not placed:
        return False
    first, last = placed[0], placed[-1]
    if not first.text[0].isupper():
        ends_a_phrase = not _breaks_off(first) and first.sentence.tokens.split(" ", 2)[1] in word_list("phrase_endings")
        if ends_a_phrase or first.sentence.signals & _telling():
            return True
    is_dangling = last.sentence.signals and last.sentence.tokens.endswith(DANGLING_ENDS)
    return bool(is_dangling or (last.sentence.signals & _telling() and _breaks_off(last)))


def halves_of(text: str, placed: list[LocatedSentence]) -> Halves:
    weights = model.shipped()

    def half(each: LocatedSentence) -> Half | None:
        score = each.sentence.score
        if has_telling_edge([each]):
            score = max(score, weights.medium)
        return Half(-score, text, each) if len(each.text) <= _MAX_HALF_CHARS else None

    short_of_it = [half(each) for each in placed if weights.notable <= each.sentence.score < weights.high]
    head = half(placed[-1]) if _breaks_off(placed[-1]) else None
    return Halves(head, half(placed[0]), min(filter(None, short_of_it), default=None))
