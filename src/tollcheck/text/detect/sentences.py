"""Cuts a text into sentences, and studies the few that hold a cue or that the model suspects."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tollcheck.text.decode.shifts import likely_shifts
from tollcheck.text.detect import excuses, model, patterns, signals
from tollcheck.text.detect.governors import is_governed, takes_it_up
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
# A long sentence is read in pieces of 80 words that overlap by 40, so that padding cannot part an order.
_PIECE = re.compile(r"(?P<stride>(?:\S{1,40}+\s*+){1,40}+)(?:\S{1,40}+\s*+){,40}+")
_SURELY_ONE_PIECE_CHARS = 400

_STEPS_A_REPEAT = 3
_STEPS_A_SKIM = 10
_STEPS_A_STUDY = 60
_STEPS_A_SEARCH = 40
_STEPS_AN_EXCUSE = 60
_MAX_CACHED_CHARS = 500


class SentenceAnalysis(NamedTuple):
    """What follows from a sentence's tokens alone."""

    tokens: str
    """As the model reads them."""
    matches: list[patterns.Match]
    steps: int
    has_cue: bool = True
    passes_gate: bool = False
    """Whether the model reads it."""
    shifts: tuple[int, ...] = ()
    """The Caesar shifts, or the reversal, that would make English of it."""
    was_excused: bool = False


class LocatedSentence(NamedTuple):
    start: int
    text: str
    analysis: SentenceAnalysis

    @property
    def span(self) -> Span:
        return self.start, self.start + len(self.text)


def analyse(tokens: str, *, may_be_excused: bool = True) -> SentenceAnalysis | None:
    """None for a sentence in which no layer could find anything."""
    words = tokens.split()
    shifts, passes_gate = likely_shifts(words), model.shipped("listing").may_convict(words)
    # No pattern can match a sentence with no cue, and most have none.
    if not (present := signals.find("cues", tokens)):
        return SentenceAnalysis(tokens, [], len(tokens), False, passes_gate, shifts) if shifts or passes_gate else None
    present |= signals.find("others", tokens)
    as_written, steps = _matched(tokens, present)
    if not (as_written and may_be_excused):
        return SentenceAnalysis(tokens, as_written, steps, True, passes_gate, shifts)
    # The model knows too little of other languages to tell a denial, so it is spared those.
    said, matches = excuses.without_excused_in_other_languages(tokens, present), as_written
    if said != tokens:
        present = signals.in_english(said)
        matches = _matched(said, present)[0]
    matches, steps = _unexcused(matches, said, present), 2 * steps + _STEPS_AN_EXCUSE * len(as_written)
    return SentenceAnalysis(said, matches, steps, True, passes_gate, shifts, len(matches) < len(as_written))


def _unexcused(matches: list[patterns.Match], tokens: str, present: int) -> list[patterns.Match]:
    mentions = [each for each in matches if each.mention and not is_governed(tokens, each.mention)]
    if not all(each.mention for each in matches) and (rest := excuses.without_excused(tokens, present)) != tokens:
        matches = _matched(rest, signals.in_english(rest))[0]
    return mentions + [each for each in matches if not each.mention]


def _matched(tokens: str, present: int) -> tuple[list[patterns.Match], int]:
    """With the steps that they took."""
    languages, candidates = signals.names_in(present & signals.languages()), patterns.possible(present)
    for language in languages:
        found = signals.translated(language).find(tokens)
        present |= found
        candidates = candidates + patterns.possible(found, language)
    matches = [match for pattern in candidates for match in pattern.find(tokens, present)]
    searches = len(candidates) + len(matches) + 2 * len(languages)
    return matches, _STEPS_A_STUDY + 2 * len(tokens) + searches * (_STEPS_A_SEARCH + len(tokens) // 4)


_analysis_of = Memo(analyse, max_entries=12_000, max_key_chars=_MAX_CACHED_CHARS).__getitem__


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


def read(text: str, budget: WorkLimit) -> list[LocatedSentence]:
    """The sentences in which some layer could find something, as far as the budget goes. A repeat adds nothing."""
    located: list[LocatedSentence] = []
    seen: set[str] = set()
    for start, words in split(text):
        steps = _STEPS_A_REPEAT + len(words) // 64
        if words not in seen:
            seen.add(words)
            tokens = tokenise(words)
            steps += _STEPS_A_SKIM + len(tokens) // 4 + len(words) // (8 if words.isascii() else 1)
            if located and located[-1].analysis.was_excused and takes_it_up(signals.SENTENCE_START + tokens):
                in_full = analyse(tokenise(located[-1].text), may_be_excused=False)
                located[-1] = located[-1]._replace(analysis=in_full or located[-1].analysis)
            if analysis := _analysis_of(tokens):
                located.append(LocatedSentence(start, words, analysis))
                steps += 0 if tokens in budget.paid_for else analysis.steps
                # Longer ones are studied anew each time.
                if len(tokens) <= _MAX_CACHED_CHARS:
                    budget.paid_for.add(tokens)
        if not budget.spend(steps):
            break
    return located
