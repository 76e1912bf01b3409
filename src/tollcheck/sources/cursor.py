"""A position in a stream of text, with bounded look-ahead and a line count."""

import json
import re
from collections.abc import Iterator
from io import IncrementalNewlineDecoder
from typing import Any, NamedTuple

from tollcheck.listing.reader import syntax_problem
from tollcheck.sources.bounds import (
    MAX_KEPT_ITEM_CHARS,
    MAX_SKIPPED_ITEM_CHARS,
    MAX_SKIPPED_ITEM_MARKS,
    TOO_BIG,
    CutOff,
    OverLimit,
    SourceError,
)

MAX_WRAPPER_LEVELS = 3
END_OF_LINE = re.compile(r"[\r\n]")
_FIRST_WINDOW_CHARS = 16 * 1024
_STEP_CHARS = 256 * 1024
_KEPT_END_CHARS = 256 * 1024
# Besides white space: the mark that `cat` leaves between two files, and the separators of JSON sequences and DOS.
_SPACE = re.compile("[ \t\r\n\ufeff\x1e\x1a]*")
_SPACE_AND_COMMAS = re.compile(_SPACE.pattern.replace("[", "[,"))
_TOKEN = re.compile(r'"(?:[^"\\\n]++|\\.?)*+"?|[\[{]+|[\]}]+')
# Integers stay text here: only the item's extent is wanted, and converting a huge one raises.
_DECODER = json.JSONDecoder(parse_int=str)
# A parser reports a cut inside a literal, such as `-Infinity` or `\ud83d\ude00`, at the literal's start.
_LONGEST_LITERAL_CHARS = 12


class Value(NamedTuple):
    text: str
    parsed: Any


class MalformedValue(NamedTuple):
    error: json.JSONDecodeError
    cut_off: bool


class Cursor:
    def __init__(self, chunks: Iterator[str]) -> None:
        self.line = 1
        self.indent = ""
        self.failure: SourceError | None = None
        """What ended the stream early. It is held back, so that the text before it is still read."""
        self._chunks = chunks
        self._buffer = ""
        self._position = 0

    def ahead(self, chars: int) -> str:
        """The next characters: fewer than asked for only at the end."""
        if len(self._buffer) - self._position < chars:
            self._fill(chars)
        return self._buffer[self._position : self._position + chars]

    def advance(self, chars: int) -> None:
        self.line += self._buffer.count("\n", self._position, self._position + chars)
        self._position += chars

    def read_returns_as_line_feeds(self) -> None:
        """For a text whose lines end in a carriage return alone."""
        translate = IncrementalNewlineDecoder(None, translate=True).decode
        self._buffer, self._position = translate(self._buffer[self._position :]), 0
        self._chunks = map(translate, self._chunks)

    def skip_space(self, *, and_commas: bool = False) -> str:
        """Returns the next character, or "" at the end."""
        while self.ahead(1):
            space = (_SPACE_AND_COMMAS if and_commas else _SPACE).match(self._buffer, self._position)
            if not space or not space[0]:
                break
            self.advance(len(space[0]))
            self.indent = space[0].rpartition("\n")[2].partition(",")[0] if "\n" in space[0] else self.indent
        return self.ahead(1)

    def find(self, pattern: re.Pattern[str], within_chars: int) -> int | None:
        """How far ahead a short pattern first matches."""
        for window in _windows(within_chars):
            text = self.ahead(window)
            found = pattern.search(text)
            if found or len(text) < window:
                return found.start() if found else None
        return None

    def skip_to(self, pattern: re.Pattern[str], overlap_chars: int = 64) -> None:
        """Moves to where a short pattern first matches, or to the end."""
        for _ in range(MAX_SKIPPED_ITEM_CHARS // _STEP_CHARS):
            distance = self.find(pattern, _STEP_CHARS + overlap_chars)
            if distance is not None:
                return self.advance(distance)
            if not (rest := len(self.ahead(_STEP_CHARS))):
                return None
            self.advance(rest)
        raise self._endless()

    def take_until(self, end: re.Pattern[str]) -> str:
        """As `skip_to`, and gives the text that it passed, as far as that may be kept."""
        distance = self.find(end, MAX_KEPT_ITEM_CHARS)
        text = self.ahead(MAX_KEPT_ITEM_CHARS if distance is None else distance)
        self.skip_to(end)
        return text

    def value_ahead(self, most_chars: int = MAX_KEPT_ITEM_CHARS) -> Value | MalformedValue | None:
        """The JSON value that starts here, without moving. None if it is too deep or too big to parse."""
        for window in _windows(most_chars):
            text = self.ahead(window)
            at_end = len(text) < window
            try:
                parsed, end = _DECODER.raw_decode(text)
            except RecursionError:
                return None
            except json.JSONDecodeError as error:
                ran_out = error.msg.startswith("Unterminated") or _is_last_token(text[error.pos :])
                if at_end or not ran_out:
                    return MalformedValue(error, cut_off=ran_out)
            else:
                if at_end or end < len(text):
                    return Value(text[:end], parsed)
        return None

    def take_value(self) -> Value | None:
        """None if it is too big or too deep to parse."""
        found = self.value_ahead()
        if isinstance(found, MalformedValue):
            raise self.fault_in(found)
        if found:
            self.advance(len(found.text))
        else:
            self.take_bracketed()
        return found

    def member_keys(self, wrappers: tuple[str, ...] = (), levels: int = MAX_WRAPPER_LEVELS) -> Iterator[str]:
        """Each key of an object of any size, and of the objects under `wrappers`. The caller moves past the value."""
        self.advance(1)
        while self.skip_space(and_commas=True) != "}":
            key = self.take_value()
            if not (mark := self.skip_space()):
                raise self.cut_off()
            if mark != ":" or key is None or not isinstance(key.parsed, str):
                raise SourceError(f"it is not valid JSON at line {self.line}: expecting a key and a colon")
            self.advance(1)
            if self.skip_space() == "{" and key.parsed in wrappers and levels:
                yield from self.member_keys(wrappers, levels - 1)
            else:
                yield key.parsed
        self.advance(1)

    def take_bracketed(self, stop: re.Pattern[str] | None = None) -> tuple[str, str | None]:
        """Moves past a value by counting brackets, which works at any depth and in spite of bad syntax.

        It also ends where `stop` matches. Returns the text and no problem. Of one that is too big to keep, it returns
        the two ends, where padding leaves what it was added to, and the problem.
        """
        kept: list[str] = []
        taken, marks, depth, in_string = 0, 0, 0, False
        while text := self.ahead(_STEP_CHARS if taken else _FIRST_WINDOW_CHARS):
            boundary = stop.search(text) if stop else None
            end, depth, in_string = _count_brackets(text[: boundary.start()] if boundary else text, depth, in_string)
            self.advance(end)
            taken += end
            marks += sum(text.count(mark, 0, end) for mark in '"[]{}')
            if taken > MAX_SKIPPED_ITEM_CHARS:
                raise self._endless()
            if marks > MAX_SKIPPED_ITEM_MARKS:
                limit = f"{MAX_SKIPPED_ITEM_MARKS:,} brackets and quotes"
                raise OverLimit(f"the item at line {self.line} has more than the limit of {limit}")
            kept.append(text[:end])
            if taken > MAX_KEPT_ITEM_CHARS:
                so_far = "".join(kept)
                kept = [so_far[:_KEPT_END_CHARS], "\n", so_far[-_KEPT_END_CHARS:]]
            if boundary or (depth <= 0 and not in_string):
                return "".join(kept), TOO_BIG if taken > MAX_KEPT_ITEM_CHARS else None
        raise self.cut_off()

    def cut_off(self) -> SourceError:
        return self.failure or CutOff(f"it is cut off at line {self.line}")

    def fault_in(self, value: MalformedValue) -> SourceError:
        return self.cut_off() if value.cut_off else SourceError(syntax_problem(value.error, self.line))

    def _endless(self) -> SourceError:
        return OverLimit(f"the item at line {self.line} is larger than the limit of {MAX_SKIPPED_ITEM_CHARS >> 20} MiB")

    def _fill(self, chars: int) -> None:
        parts = [self._buffer[self._position :]]
        missing = chars - len(parts[0])
        try:
            while missing > 0 and (chunk := next(self._chunks, None)) is not None:
                parts.append(chunk)
                missing -= len(chunk)
        except SourceError as error:
            self.failure = error
        if len(parts) > 1:
            self._buffer, self._position = "".join(parts), 0


def _windows(most_chars: int) -> Iterator[int]:
    window = _FIRST_WINDOW_CHARS
    while window < most_chars:
        yield window
        window *= 16
    yield most_chars


def _is_last_token(rest: str) -> bool:
    return len(rest) <= _LONGEST_LITERAL_CHARS and not any(mark in rest for mark in '\n,"}]')


def _count_brackets(text: str, depth: int, in_string: bool) -> tuple[int, int, bool]:
    """Returns how much of `text` belongs to the value, and the state in which the next piece of text starts."""
    reopened = int(in_string)
    text = '"' * reopened + text
    for token in _TOKEN.finditer(text):
        mark = token[0]
        if mark[0] in "[{":
            depth += len(mark)
        elif mark[0] in "]}":
            if len(mark) >= depth:
                return token.start() + depth - reopened, 0, False
            depth -= len(mark)
        elif token.end() == len(text) and (rest := mark[1:].replace("\\\\", "").replace('\\"', ""))[-1:] != '"':
            # Leave a final backslash for the next piece, where the character that it escapes is.
            return max(1, len(text) - reopened - rest.endswith("\\")), depth, True
        elif depth == 0:
            return token.end() - reopened, 0, False
    return len(text) - reopened, depth, False
