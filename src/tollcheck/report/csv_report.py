"""CSV: one row for each result."""

import csv
from typing import TextIO, get_args

from tollcheck.listing.shapes import RawItem
from tollcheck.messages.escaping import visible
from tollcheck.report.base import Report
from tollcheck.result import Result
from tollcheck.result.json_record import is_record, published_fields

# A cell cannot hold a record: `rules` and `live_state` stand for those.
_FIELDS = [name for name, hint in published_fields(Result).items() if not any(map(is_record, (hint, *get_args(hint))))]
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


class CsvReport(Report[list[str]]):
    def __init__(self, out: TextIO) -> None:
        super().__init__(out)
        # Every cell is quoted, so that a spreadsheet that splits on semicolons cannot start a formula mid-cell.
        self._writer = csv.writer(out, lineterminator="\n", quoting=csv.QUOTE_ALL)
        out.write(",".join([*_FIELDS, "rules", "live_state"]) + "\n")

    @staticmethod
    def render(result: Result, origin: RawItem | None = None) -> list[str]:
        rules = tuple({finding.rule: None for finding in result.findings})
        live_state = result.live_check.state if result.live_check else None
        return [csv_cell(value) for value in (*(getattr(result, name) for name in _FIELDS), rules, live_state)]

    def add(self, entry: list[str]) -> None:
        self._writer.writerow(entry)


def csv_cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    text = visible(" ".join(map(str, value)) if isinstance(value, tuple) else str(value))
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
