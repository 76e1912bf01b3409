"""Finds the line of a file at which a pointer into an item leads."""

import json
import re
from collections.abc import Iterator

from tollcheck.listing.pointers import split
from tollcheck.listing.shapes import RawItem

_DECODER = json.JSONDecoder(parse_int=str)
_PUNCTUATION = re.compile(r"[\s,:]*")


class LineFinder:
    def __init__(self, origin: RawItem) -> None:
        self._text = origin.text
        self._beside = origin.beside
        self._first_line = origin.line or 1
        self._is_on_one_line = origin.header is not None or "\n" not in origin.text
        self._children: dict[int, dict[str, int]] = {}

    def line_of(self, pointer: str) -> int:
        for side in self._beside:
            if side.line and (inner := pointer.removeprefix(f"/({side.name})")) != pointer:
                return LineFinder(RawItem(side.text, line=side.line)).line_of(inner)
        if self._is_on_one_line:
            return self._first_line
        position = 0
        for step in split(pointer):
            if position not in self._children:
                self._children[position] = dict(self._starts_of_children(position))
            position = self._children[position].get(step, position)
        return self._first_line + self._text.count("\n", 0, position)

    def _starts_of_children(self, position: int) -> Iterator[tuple[str, int]]:
        text, is_object, index = self._text, self._text.startswith("{", position), 0
        position += 1
        try:
            while not text.startswith(("}", "]"), position := self._skip_punctuation(position)):
                step = str(index)
                if is_object:
                    step, position = _DECODER.raw_decode(text, position)
                    position = self._skip_punctuation(position)
                yield step, position
                _, position = _DECODER.raw_decode(text, position)
                index += 1
        except (ValueError, RecursionError):
            return  # What follows a part that is too deep is reported at its parent's line.

    def _skip_punctuation(self, position: int) -> int:
        found = _PUNCTUATION.match(self._text, position)
        return found.end() if found else position
