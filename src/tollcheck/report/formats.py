"""The output formats, by name, and the two that are plain JSON."""

import json
from collections.abc import Callable
from contextlib import suppress
from enum import StrEnum
from typing import Any, TextIO

import msgspec

from tollcheck.listing.shapes import RawItem
from tollcheck.report.base import Report
from tollcheck.report.csv_report import CsvReport
from tollcheck.report.sarif_report import SarifReport
from tollcheck.report.text_report import TextReport
from tollcheck.result import Result


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    JSONL = "jsonl"
    CSV = "csv"
    SARIF = "sarif"


class JsonLinesReport(Report[str]):
    """Pure ASCII, so no listing text can act on a terminal or fail to encode."""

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


_FOR_MACHINES: dict[Format, Callable[[TextIO], Report[Any]]] = {
    Format.JSON: JsonReport,
    Format.JSONL: JsonLinesReport,
    Format.CSV: CsvReport,
    Format.SARIF: SarifReport,
}


def open_report(output_format: Format, out: TextIO, *, show_all: bool = False) -> Report[Any]:
    return TextReport(out, show_all=show_all) if output_format is Format.TEXT else _FOR_MACHINES[output_format](out)
