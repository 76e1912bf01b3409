"""The output formats, by name."""

from collections.abc import Callable
from enum import StrEnum
from typing import Any, TextIO

from tollcheck.report.base import Report
from tollcheck.report.csv_report import CsvReport
from tollcheck.report.json_reports import JsonLinesReport, JsonReport
from tollcheck.report.sarif_report import SarifReport
from tollcheck.report.text_report import TextReport


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    JSONL = "jsonl"
    CSV = "csv"
    SARIF = "sarif"


_FOR_MACHINES: dict[Format, Callable[[TextIO], Report[Any]]] = {
    Format.JSON: JsonReport,
    Format.JSONL: JsonLinesReport,
    Format.CSV: CsvReport,
    Format.SARIF: SarifReport,
}


def open_report(output_format: Format, out: TextIO, *, show_all: bool = False) -> Report[Any]:
    return TextReport(out, show_all=show_all) if output_format is Format.TEXT else _FOR_MACHINES[output_format](out)
