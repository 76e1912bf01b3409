"""JSON and JSON Lines. Both are pure ASCII, so no listing text can act on a terminal or fail to encode."""

import json
from contextlib import suppress
from typing import TextIO

import msgspec

from tollcheck.listing.shapes import RawItem
from tollcheck.report.base import Report
from tollcheck.result import Result


class JsonLinesReport(Report[str]):
    @staticmethod
    def render(result: Result, origin: RawItem | None = None) -> str:
        # msgspec is seven times as fast, but it escapes nothing past the control characters.
        with suppress(UnicodeError):
            if b"\x7f" not in (line := msgspec.json.encode(result)):
                return line.decode("ascii")
        return json.dumps(result.to_dict(), separators=(",", ":"))

    def add(self, entry: str) -> None:
        self.out.write(entry + "\n")


class JsonReport(JsonLinesReport):
    def __init__(self, out: TextIO) -> None:
        super().__init__(out)
        self._is_open = False

    def add(self, entry: str) -> None:
        self.out.write((",\n" if self._is_open else "[\n") + entry)
        self._is_open = True

    def close(self) -> None:
        self.out.write("\n]\n" if self._is_open else "[]\n")
        super().close()
