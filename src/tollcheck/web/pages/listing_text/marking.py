"""Cuts a text into pieces, so that a page can mark some words and leave out what is far from them."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from markupsafe import escape

from tollcheck.messages.escaping import by_visibility, spelled

_WHOLE_CHARS = 800
_LINE_BREAKS = ("\n", "\n\n", "\r\n", "\r\n\r\n")
_LONGEST_WORD_CHARS = 30

Span = tuple[int, int]


class Piece(NamedTuple):
    kind: Literal["plain", "break", "unseen", "gap"]
    """`unseen` is a run of invisible characters, and `gap` says how much was left out."""
    text: str
    """A plain piece is markup already: out of its context, a joiner that it needs would be spelled out."""


class Passage(NamedTuple):
    marked: bool
    pieces: list[Piece]


def passages(
    text: str, spans: Iterable[Span] = (), *, plain_chars: int = _WHOLE_CHARS, marked_chars: int = _WHOLE_CHARS
) -> list[Passage]:
    """The text with its spans marked. A stretch over its limit loses its middle, so that padding cannot bury a mark.

    An empty span marks nothing, and keeps the words around it in sight.
    """
    cut, position = [], 0
    for start, end in merged(spans, len(text)):
        cut += [(False, position, start), (True, start, end)]
        position = end
    cut.append((False, position, len(text)))
    return [
        Passage(marked, list(_shortened(text, start, end, marked_chars if marked else plain_chars)))
        for marked, start, end in cut
        if start < end
    ]


def merged(spans: Iterable[Span], length: int) -> list[Span]:
    """In order and within the text, with those that touch made one."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        start, end = max(start, 0), min(end, length)
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        elif start <= end:
            joined.append((start, end))
    return joined


def _shortened(text: str, start: int, end: int, max_chars: int) -> Iterator[Piece]:
    if end - start <= max_chars:
        yield from _pieces(text, start, end)
        return
    kept = max_chars * 2 // 5
    gap_start, gap_end = start + kept, end - kept
    gap_start -= max(0, text[start:gap_start][::-1].find(" ", 0, _LONGEST_WORD_CHARS))
    gap_end += max(0, text[gap_end:end].find(" ", 0, _LONGEST_WORD_CHARS))
    yield from _pieces(text, start, gap_start)
    yield Piece("gap", f"{gap_end - gap_start:,} more characters")
    yield from _pieces(text, gap_end, end)


def _pieces(text: str, start: int, end: int) -> Iterator[Piece]:
    for run, is_unseen in by_visibility(text, start, end):
        if run in _LINE_BREAKS:
            yield Piece("break", "")
        else:
            yield Piece("unseen", spelled(run)) if is_unseen else Piece("plain", escape(run))
