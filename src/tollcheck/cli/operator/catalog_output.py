"""How the commands print rows, whole results and changes."""

import json
import sys
from collections.abc import Iterable
from typing import Any, Literal

from tollcheck.catalog.records import Change, Detail, FeedItem, Field, ListRow
from tollcheck.chains.dollars import in_dollars
from tollcheck.messages.escaping import visible
from tollcheck.report.formats import Format, open_report
from tollcheck.report.terminal import Terminal
from tollcheck.result import Result
from tollcheck.result.live_state import LiveState

_MAX_VALUE_CHARS = 200
_MAX_LINES_CHARS = 1000
_LABEL_COLUMNS = 12

Layout = Literal["text", "json", "jsonl"]


def print_rows(rows: list[ListRow], layout: Layout) -> None:
    if layout != "text":
        print_json((row.result.to_dict() for row in rows), layout)
        return
    terminal = Terminal(sys.stdout)
    for row in rows:
        result = row.result
        answer = terminal.paint(result.answer, result.decision)
        terminal.line(f"{answer}  {result.trust_score}/100  {visible(result.name, _MAX_VALUE_CHARS)}")
        price = row.price_usd and " to ".join(in_dollars(usd) for usd in (row.price_usd, row.highest_usd) if usd)
        place = f"in {visible(row.source)}" if result.surface == "mcp" else price
        state = "delisted" if row.delisted else "test network" if result.testnet_only else None
        facts = _call(result), place, state, f"id {result.id}"
        terminal.line("  " + terminal.paint("  ".join(filter(None, facts)), "faint"))
    if rows:
        terminal.line()
        terminal.prose(rows[0].result.scope)


def print_details(details: list[Detail], layout: Layout) -> None:
    if layout != "text":
        print_json((detail.to_dict() for detail in details), layout)
        return
    terminal = Terminal(sys.stdout)
    for detail in details:
        terminal.result(detail.result)
        print_facts(terminal, _facts(detail))
        for change in detail.history:
            terminal.line(f"  {change.at}  {_in_words(change)}")
        terminal.line()
    terminal.prose(details[0].result.scope)


def print_changes(feed: Iterable[FeedItem], layout: Layout) -> int:
    """Gives how many it printed."""
    if layout != "text":
        return print_json((_listing_of(item) | item.change.to_dict() for item in feed), layout)
    count = 0
    for item in feed:
        print(f"{item.change.at}  {_call(item.result)}\n  {_in_words(item.change)}")
        count += 1
    return count


def print_facts(terminal: Terminal, facts: Iterable[tuple[str, str]]) -> None:
    """Labels and values. An empty value is left out."""
    for label, value in facts:
        if value:
            terminal.line(f"  {label:<{_LABEL_COLUMNS}}{visible(value)}")


def _facts(detail: Detail) -> Iterable[tuple[str, str]]:
    result, source = detail.result, detail.source
    yield "Id", result.id
    yield "Source", f"{source.name}, last read in full: {source.last_complete_at or 'never'}"
    yield "Seller", detail.seller or ""
    yield "Looks like", detail.imitates or ""
    if twin := detail.twin:
        yield "Also listed", f"{_call(twin)}: {twin.answer}"
    if detail.highest_usd != result.price_usd and detail.highest_usd and result.price_usd:
        yield "Prices", f"{in_dollars(result.price_usd)} to {in_dollars(detail.highest_usd)}"
    yield "First seen", detail.first_seen_at
    if result.pay_to:
        yield "Pays", ", ".join(visible(address, _MAX_VALUE_CHARS) for address in result.pay_to)
    if detail.delisted_at:
        yield "Delisted", detail.delisted_at
    if detail.withheld:
        yield "Withheld", "The operator withholds this listing's text."
    if live := result.live_check:
        facts = live.state, f"HTTP {live.status}" if live.status else None, live.checked_at
        yield "Live 402", f"{LiveState(live.state).label} ({', '.join(filter(None, facts))})"
    for overruled in detail.overrules:
        yield "Overruled", f"{overruled.rule} {overruled.pointer}: {overruled.reason}"


def _call(result: Result) -> str:
    return visible(" ".join(filter(None, (result.method, result.endpoint_url))) or result.name, _MAX_VALUE_CHARS)


def _in_words(change: Change) -> str:
    from tollcheck.catalog.history.differences import shortened  # It loads the database library.

    has_lines = change.field in (Field.TERMS, Field.TEXT, Field.RECIPIENT)
    cut = shortened(change.before or "", change.after or "", _MAX_LINES_CHARS if has_lines else _MAX_VALUE_CHARS)
    between = "; " if has_lines else "\n"
    before, after = (visible((value or "(none)").replace("\n", between)) for value in cut)
    reasons = (f"\n    {found.rule}: {visible(found.evidence, _MAX_VALUE_CHARS)}" for found in change.findings)
    option = f" in {change.option}" if change.option else ""
    return f"{change.field}: {before} -> {after}{option}  (cause: {change.cause}){''.join(reasons)}"


def _listing_of(item: FeedItem) -> dict[str, Any]:
    return {name: getattr(item.result, name) for name in ("id", "surface", "endpoint_url", "method", "name")}


def print_json(objects: Iterable[dict[str, Any]], layout: Layout) -> int:
    report, count = open_report(Format(layout), sys.stdout), 0
    for one in objects:
        report.add(json.dumps(one))
        count += 1
    report.close()
    return count
