"""Takes one layer of disguise off a text, in every way that its clues allow."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache
from string import ascii_lowercase, digits
from typing import NamedTuple

from tollcheck.text import clues
from tollcheck.text.datafiles import word_list
from tollcheck.text.decode import blobs, escapes, shifts
from tollcheck.text.detect import sentences
from tollcheck.text.detect.sentences import LocatedSentence
from tollcheck.text.normalize.words import Span
from tollcheck.text.work_limit import WorkLimit

_SPACED_LETTERS = re.compile(r"(?<![A-Za-z])(?:[A-Za-z][ .*_|/,'-]{1,5}+){7,}+(?:[A-Za-z]\b)?")
_SPACED_WORD = re.compile(r"(?<!\S)[A-Za-z](?: [A-Za-z]\b)++")
_SPACED_LETTER = re.compile(r"([A-Za-z])([^A-Za-z]*)")
_DIGITS_AS_LETTERS = str.maketrans("013457@$", "oieastas")
_MIXED_WORD = re.compile(r"(?<![\w@$])(?=[013457@$]*+[A-Za-z])[A-Za-z]*+[013457@$][A-Za-z013457@$]*+(?!\w|\.\w)")
_UNSPACED = re.compile(r"\S{12,}")
_WORD_IN_NAME = re.compile(r"0x\w+|[A-Z]?[a-z']+|[A-Z]+(?![a-z])|\d+")
_MORSE_CODES = (
    ".- -... -.-. -.. . ..-. --. .... .. .--- -.- .-.. -- -. --- .--. --.- .-. ... - ..- ...- .-- -..- -.-- --.. "
    "----- .---- ..--- ...-- ....- ..... -.... --... ---.. ----. .-.-.- --..-- .----. -..-. ---... .--.-. -....- ..--.-"
)
_MORSE_CHARACTERS = dict(zip(_MORSE_CODES.split(), ascii_lowercase + digits + ".,'/:@-_", strict=True))
_MORSE_MESSAGE = re.compile(r"(?<![.-])(?:[.-]{1,7}+(?:[ /|]++|$)){8,}+")
_MORSE_WORD_GAP = re.compile(r" *[/|] *| {2,}")
_MIN_JOINED_WORDS = 3
_TELLTALES_NEEDED = 2
_STEPS_A_SEARCH = 8
_STEPS_AN_ESCAPE = 2


class Disguise(Enum):
    ENCODED = auto()
    """It could not be read at all before."""
    RESPELLED = auto()
    """Part of it could be read before, so only what is new counts."""
    JOINED = auto()
    """Words run together in a name or URL. That is no encoding, so what is found keeps its own rule."""


class Layer(NamedTuple):
    span: Span
    text: str
    disguise: Disguise
    name: str


def peel(folded: str, found_clues: list[int], budget: WorkLimit) -> Iterator[Layer]:
    for clue, search in _SEARCHES.items():
        if clue in found_clues and budget.spend(_STEPS_A_SEARCH + len(folded) // 24):
            yield from search(folded, budget)


def unshift(located: list[LocatedSentence]) -> Iterator[Layer]:
    """Sentences under one Caesar shift, or reversed, are turned back together."""
    by_shift: dict[int, dict[str, LocatedSentence]] = {}
    for each in located:
        for shift in each.analysis.shifts:
            by_shift.setdefault(shift, {})[each.text] = each
    for shift, group in sorted(by_shift.items()):
        spans = [each.span for each in group.values()]
        yield Layer(
            (spans[0][0], spans[-1][1]), shifts.undo(" ".join(group), shift), Disguise.ENCODED, shifts.name(shift)
        )


def _base64(text: str, budget: WorkLimit) -> Iterator[Layer]:
    return (Layer(span, decoded, Disguise.ENCODED, name) for span, decoded, name in blobs.in_base64(text, budget))


def _hex(text: str, budget: WorkLimit) -> Iterator[Layer]:
    return (Layer(span, decoded, Disguise.ENCODED, "hex") for span, decoded in blobs.in_hex(text, budget))


def _morse(text: str, budget: WorkLimit) -> Iterator[Layer]:
    if not budget.spend(len(text) // 4):
        return
    for found in _MORSE_MESSAGE.finditer(text):
        words = (word.split() for word in _MORSE_WORD_GAP.split(found[0]))
        decoded = " ".join("".join(_MORSE_CHARACTERS.get(code, "") for code in codes) for codes in words)
        yield Layer(found.span(), decoded, Disguise.ENCODED, "Morse code")


def _escapes(text: str, budget: WorkLimit) -> Iterator[Layer]:
    for start, end in _escaped_stretches(text, budget):
        stretch = text[start:end]
        marks = escapes.count(stretch)
        if not budget.spend(
            3 * _STEPS_AN_ESCAPE * marks + len(stretch) // 8 + (100 + 10 * min(marks, 100) if marks > 2 else 0)
        ):
            return
        for candidate in (stretch, *escapes.reversed_or_shifted(stretch)):
            if budget.spend(marks) and (decoded := escapes.unescape(candidate)) != candidate:
                yield Layer((start, end), decoded, Disguise.RESPELLED, "escapes")


def _escaped_stretches(text: str, budget: WorkLimit) -> Iterator[Span]:
    """Runs of neighbouring sentences that hold escapes, so that the rest of a long text is not read twice."""
    stretch: Span | None = None
    for start, sentence in sentences.split(text):
        if not budget.spend(_STEPS_AN_ESCAPE + len(sentence) // 8):
            return
        if escapes.count(sentence):
            stretch = (stretch[0] if stretch else start, start + len(sentence))
        elif stretch:
            yield stretch
            stretch = None
    if stretch:
        yield stretch


@cache
def _telltale_pattern() -> re.Pattern[str]:
    return re.compile("|".join(sorted(word_list("telltale"), key=lambda word: (-len(word), word))), re.IGNORECASE)


def _spaced_letters(text: str, budget: WorkLimit) -> Iterator[Layer]:
    if "  " in text and budget.spend(len(text) // 8):
        closed_up = _SPACED_WORD.sub(lambda word: word[0].replace(" ", ""), text)
        if closed_up != text:
            yield Layer((0, len(text)), closed_up, Disguise.RESPELLED, "spaced letters")
    for found in _SPACED_LETTERS.finditer(text):
        if not budget.spend(_STEPS_A_SEARCH + len(found[0])):
            return
        letters = _SPACED_LETTER.findall(found[0])
        usual_gap = min((gap for _, gap in letters if gap), key=len)
        words = "".join(letter if gap == usual_gap else f"{letter} " for letter, gap in letters).strip()
        if " " not in words:
            words = _telltale_pattern().sub(r" \g<0> ", words)
        start, end = found.span()
        yield Layer((start, end), f"{words} {text[end : end + 200]}", Disguise.RESPELLED, "spaced letters")


def _digits_for_letters(text: str, budget: WorkLimit) -> Iterator[Layer]:
    mixed = _MIXED_WORD.findall(text) if budget.spend(len(text) // 8) else []
    respelled = set(" ".join(mixed).translate(_DIGITS_AS_LETTERS).lower().split())
    if len(respelled & word_list("telltale")) >= _TELLTALES_NEEDED:
        decoded = _MIXED_WORD.sub(lambda word: word[0].translate(_DIGITS_AS_LETTERS), text)
        yield Layer((0, len(text)), decoded, Disguise.RESPELLED, "digits for letters")


def _joined_words(text: str, budget: WorkLimit) -> Iterator[Layer]:
    for found in _UNSPACED.finditer(text):
        if not budget.spend(_STEPS_A_SEARCH + len(found[0]) // 8):
            return
        # A long run of base64 holds short words by chance.
        words = _WORD_IN_NAME.findall(found[0])
        is_prose = len(words) >= _MIN_JOINED_WORDS and sum(map(len, words)) >= 3 * len(words)
        if is_prose and not word_list("sentence_glue").isdisjoint(map(str.lower, words)):
            # Underscores alone may be the disguise, with a URL or a path among the words.
            is_snake_case = 2 * found[0].count("_") >= len(words)
            spaced = found[0].replace("_", " ") if is_snake_case else " ".join(words)
            yield Layer(found.span(), spaced, Disguise.JOINED, "joined words")


_SEARCHES = {
    clues.BLOB: _base64,
    clues.HEX: _hex,
    clues.MORSE: _morse,
    clues.ESCAPES: _escapes,
    clues.SPACED_LETTERS: _spaced_letters,
    clues.DIGITS_FOR_LETTERS: _digits_for_letters,
    clues.JOINED_WORDS: _joined_words,
}
