"""Cuts a text into sentences, and learns no more about each than is asked."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tollcheck.text.decode.shifts import likely_shifts
from tollcheck.text.detect import model, orders, signals
from tollcheck.text.memo import Memo
from tollcheck.text.normalize.words import Span, tokenise
from tollcheck.text.work_limit import WorkLimit

_BREAK = re.compile(
    r"[.!?。！？\n](?:"
    r"(?<=[.!?])(?<!\b[a-zA-Z]\.[a-z]\.)(?<!\.\.)(?:\s++|(?=</?(?:p|li|br|td)\b))"  # not after "e.g." or an ellipsis
    r"|(?<=[。！？])\s*+"
    # A paragraph, a list item or an argument's line, and not a wrapped line.
    r"|(?<=\n)[^\S\n]*+(?:(?:\n[^\S\n]*+){1,20}+(?![a-z\s])"
    r"|(?=[-*•] |\d\. |:param |\w{1,40}+(?: \([\w, ]{1,30}\))?:\s))"
    r")"
)
# A long sentence is read in pieces of 48 words that overlap by 18, so that padding cannot dilute an order.
_PIECE = re.compile(r"(?P<stride>(?:\S{1,40}+\s*+){1,30}+)(?:\S{1,40}+\s*+){,18}+")
_SURELY_ONE_PIECE_CHARS = 96

_STEPS_A_REPEAT = 3
_STEPS_A_TOKENISING = 3
_STEPS_A_SKIM = 12
_STEPS_A_STUDY = 20
_STEPS_A_TOKEN = 2
STEPS_A_SEARCH = 40


class Study(NamedTuple):
    signals: int
    convictions: list[orders.Conviction]
    steps: int


class Sentence:
    """What follows from a sentence's tokens alone."""

    __slots__ = ("_study", "_wording_score", "cues", "shifts", "tokens")

    def __init__(self, tokens: str) -> None:
        self.tokens = tokens
        self.cues = signals.cues_in(tokens)
        self.shifts = likely_shifts(tokens.split())
        """The Caesar shifts, or the reversal, that would make English of it."""
        self._study: Study | None = None
        self._wording_score: int | None = None

    @property
    def study(self) -> Study:
        if self._study is None:
            self._study = self._studied()
        return self._study

    def _studied(self) -> Study:
        english = self.cues | signals.others().find(self.tokens)
        english |= signals.befalls(english)
        languages = signals.names_in(self.cues & signals.languages())
        present, candidates = english, orders.possible("plain", english) if self.cues else []
        for language in languages:
            found = signals.translated(language).find(self.tokens)
            present |= found
            candidates += orders.possible("translated", found, language)
        if languages:
            present |= signals.translated("topics").find(self.tokens)
            # No pattern knows the mood of a verb in those languages, so any of these may be an order.
            present |= signals.bits("commanded") if present & ~english & signals.group("verbs") else 0
        convictions, searches = orders.convict(self.tokens, candidates, present)
        token_steps = _STEPS_A_TOKEN * self.tokens.count(" ")
        steps = _STEPS_A_STUDY + token_steps * (1 + len(languages)) + signal_steps(present)
        return Study(present, convictions, steps + searches * (STEPS_A_SEARCH + token_steps))

    @property
    def wording_score(self) -> int:
        if self._wording_score is None:
            self._wording_score = model.shipped().wording_score(self.tokens.split())
        return self._wording_score

    @property
    def score(self) -> int:
        """The model's score, even if the sentence asks nothing. That ranks the halves of an order."""
        return model.shipped().passage_score([self.wording_score], self.study.signals)


_sentence_of = Memo(Sentence, max_entries=12_000, max_key_chars=500).__getitem__


class LocatedSentence(NamedTuple):
    start: int
    text: str
    sentence: Sentence

    @property
    def span(self) -> Span:
        return self.start, self.start + len(self.text)


def split(text: str) -> Iterator[tuple[int, str]]:
    """Each sentence, with where it starts."""
    start = len(text) - len(text.lstrip())
    while start < len(text):
        found = _BREAK.search(text, start)
        end = found.start() + 1 if found else len(text)
        if end - start <= _SURELY_ONE_PIECE_CHARS:
            yield start, text[start:end].rstrip()
        else:
            yield from _pieces(text, start, end)
        start = found.end() if found else end


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, str]]:
    while piece := _PIECE.match(text, start, end):
        yield start, piece[0].rstrip()
        if piece.end() == end:
            return
        start = piece.end("stride")


def signal_steps(present: int) -> int:
    count = present.bit_count()
    return count * (count + 100) // 8


def read(text: str, budget: WorkLimit) -> list[LocatedSentence]:
    """The distinct sentences of a text, as far as the budget goes. A repeat adds nothing to a passage."""
    located: dict[str, LocatedSentence] = {}
    seen: set[str] = set()
    for start, words in split(text):
        steps = _STEPS_A_REPEAT + len(words) // 16
        if words not in seen:
            seen.add(words)
            tokens = tokenise(words)
            steps += _STEPS_A_TOKENISING + len(tokens) // 8 + len(words) // (8 if words.isascii() else 1)
            if tokens not in located:
                sentence = _sentence_of(tokens)
                located[tokens] = LocatedSentence(start, words, sentence)
                if tokens not in budget.paid_for:
                    budget.paid_for.add(tokens)
                    steps += _STEPS_A_SKIM + len(tokens) // 4 + (sentence.study.steps if sentence.cues else 0)
        if not budget.spend(steps):
            break
    return list(located.values())
