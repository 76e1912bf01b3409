"""Picks out the passages that look like disguised text, and decodes them.

Records are full of ids and hashes, so each clue asks for the shape that text has in an encoding, and not any run of it.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import re2

from tollcheck.text import clues
from tollcheck.text.decode import layers, shifts
from tollcheck.text.matching import re2_options
from tollcheck.text.work_limit import WorkLimit

_MARGIN_BYTES = 200
_STEPS_A_BYTE = 200
_WORD = re.compile("[a-z]+")
_LEET_WORD = r"[a-zA-Z]*(?:[a-zA-Z][013457@$]|[013457][a-zA-Z]{2})[a-zA-Z013457@$]*"
_ENCODED = (
    # Base64 of ASCII, where the top bit of each of three bytes is clear.
    r"(?:[CDI-Za-f][A-HQ-Xg-nw-z0-3][ABEFIJMNQRUVYZcdghklopstwx014589][\w+/-]){6}[\w+/\n-]*",
    r"(?:(?:[2-7][0-9a-fA-F][ :,]?){5}[26][0-9a-fA-F][ :,]?){3}[0-9a-fA-F :,]*",
    r"\b[A-Z2-7]{40,}",
    r"(?:[.-]{1,5} [ /|]*){12,}",
    r"(?:\b[A-Za-z][ .*_|/-]{1,3}){10,}",
    rf"\b{_LEET_WORD} (?:\w+ )?{_LEET_WORD} ",
)
_COMMON_IN_ORDERS = ("ignore", "instructions", "your", "user", "private", "assistant")


class Decoded(NamedTuple):
    span: tuple[int, int]
    """Of the clue that gave it away."""
    disguise: str
    text: str


@cache
def _clue() -> Any:
    shifted = sorted(shifts.apply(word, shift) for word in _COMMON_IN_ORDERS for shift in range(26))
    pattern = "|".join([*_ENCODED, rf"\b(?i:{'|'.join(shifted)})\b"])
    return re2.compile(pattern.encode(), re2_options())


def decoded_passages(text: bytes, start: int) -> Iterator[Decoded]:
    for first_clue, end in _stretches(text, start):
        passage = text[max(first_clue[0] - _MARGIN_BYTES, 0) : end + _MARGIN_BYTES].decode(errors="ignore")
        passage = passage.replace("\n", " ")
        for layer in layers.peel(passage, clues.find(passage), WorkLimit(_STEPS_A_BYTE * len(passage))):
            yield Decoded(first_clue, layer.name, layer.text)
        for shift in shifts.likely_shifts(_WORD.findall(passage.lower())):
            yield Decoded(first_clue, shifts.name(shift), shifts.undo(passage, shift))


def _stretches(text: bytes, start: int) -> Iterator[tuple[tuple[int, int], int]]:
    """Clues that stand close together are decoded once. Gives the first one's span, and the last one's end."""
    first, end = None, 0
    for clue in _clue().finditer(text, start):
        if first and clue.start() > end + _MARGIN_BYTES:
            yield first, end
            first = None
        first, end = first or clue.span(), clue.end()
    if first:
        yield first, end
