"""What an operator does when a seller writes in."""

import shlex
from collections.abc import Collection, Iterable

from sqlalchemy import false, select

from tollcheck.catalog.records import Cause
from tollcheck.catalog.rows.answer import all_findings, finding_key, is_overruled, part_digest
from tollcheck.catalog.rows.columns import seller_of
from tollcheck.catalog.rows.editing import ROWS_PER_EDIT, edit_rows, in_batches
from tollcheck.catalog.rows.row import Overrule
from tollcheck.catalog.rows.withholding import traces_of, withheld_traces
from tollcheck.db.packing import unpack
from tollcheck.db.store import Store
from tollcheck.db.tables import IS_DECIDING_ENTRY, entries, listings, withholdings
from tollcheck.listing.reader import read_listing
from tollcheck.messages.errors import UserError
from tollcheck.messages.escaping import quoted, visible


class ModerationError(UserError):
    """Nothing was changed. The message says why."""


def overrule_finding(store: Store, listing_id: str, rule: str, reason: str, pointers: Collection[str] = ()) -> None:
    """`pointers` choose among the places where a rule fired. They may be left out where there is only one."""
    reason = reason.strip()
    if not reason:
        raise ModerationError("an overrule needs a reason, which is shown to the public")
    with edit_rows(store, [listing_id], Cause.OVERRULE) as edit:
        row = edit.rows[listing_id]
        findings = all_findings(row)
        of_rule = [finding for finding in findings if finding.rule == rule]
        if not of_rule:
            rules = ", ".join(sorted({finding.rule for finding in findings})) or "none"
            raise ModerationError(f"the listing has no {quoted(rule)} finding; it has {rules}")
        places = list(dict.fromkeys(finding.pointer for finding in of_rule))
        chosen = places if len(places) == 1 and not pointers else _chosen(places, pointers, f"{rule} fires at")
        # The worst comes last, and so is the one that is kept where two share a place.
        for finding in sorted(of_rule, key=lambda finding: finding.severity.deduction):
            key, is_live = finding_key(finding), finding.seen_at is not None
            if finding.pointer in chosen and not (is_overruled(finding, row) and row.overrules[key].reason == reason):
                part = part_digest(row, rule, finding.pointer, is_live)
                severity = str(finding.severity)
                row.overrules[key] = Overrule(key, rule, finding.pointer, is_live, severity, part, reason, edit.now)


def undo_overrule(store: Store, listing_id: str, rule: str, pointers: Collection[str] = ()) -> None:
    with edit_rows(store, [listing_id], Cause.OVERRULE) as edit:
        row = edit.rows[listing_id]
        places = sorted({one.pointer for one in row.overrules.values() if one.rule == rule})
        if not places:
            raise ModerationError(f"no such {quoted(rule)} finding of the listing is overruled")
        chosen = _chosen(places, pointers, f"{rule} is overruled at") if pointers else places
        row.overrules = {
            key: one for key, one in row.overrules.items() if one.rule != rule or one.pointer not in chosen
        }


def set_withheld(store: Store, listing_ids: Collection[str], *, withheld: bool) -> list[str]:
    """Also for the other rows at their endpoints, and their sellers' rows with their text. Gives all that changed."""
    with edit_rows(store, listing_ids, Cause.OVERRULE) as edit:
        rows = list(edit.rows.values())
        if not withheld and not any(row.withheld for row in rows):
            raise ModerationError(f"the text of {', '.join(listing_ids)} is not withheld")
        sellers = {seller_of(row.entry.listing) for row in rows}
        traces = {trace for row in rows for trace in traces_of(row.entry.listing)}
        orders = withheld_traces(edit.connection, sellers)
        related = {one: its for one, its in orders.items() if one in edit.rows or not its.isdisjoint(traces)}
        traces.update(*related.values())
        if not withheld:
            edit.connection.execute(withholdings.delete().where(withholdings.c.listing_id.in_(related)))
        for row in rows:
            if withheld and row.id not in orders:
                order = {"listing_id": row.id, "seller": seller_of(row.entry.listing) or "", "packed": row.entry.packed}
                edit.connection.execute(withholdings.insert(), order)
        changed = [row.id for row in rows if row.withheld != withheld]
        for row in rows:
            row.withheld = withheld
    for batch in in_batches(
        _sharing_a_trace(store, sellers, traces, set() if withheld else set(related), not withheld)
    ):
        with edit_rows(store, batch, Cause.OVERRULE) as edit:
            for row in edit.rows.values():
                row.withheld = withheld
        changed += [row.id for row in edit.rows.values() if row.withheld == withheld]  # Another order may cover it.
    return changed


def _sharing_a_trace(
    store: Store, sellers: set[str | None], traces: set[str], also: set[str], are_withheld: bool
) -> list[str]:
    theirs = listings.c.seller.in_(sellers - {None}) | (listings.c.seller.is_(None) if None in sellers else false())
    rows = select(listings.c.id, entries.c.packed).join(entries, IS_DECIDING_ENTRY)
    rows = rows.where(theirs, listings.c.withheld == are_withheld).order_by(listings.c.number)
    with store.read() as connection:
        return [
            row.id
            for row in connection.execute(rows.execution_options(yield_per=ROWS_PER_EDIT))
            if row.id in also or not traces.isdisjoint(traces_of(read_listing(unpack(row.packed))))
        ]


def _chosen(places: list[str], pointers: Iterable[str], preamble: str) -> list[str]:
    """A pointer may be given as it is printed, with its invisible characters spelled out."""
    wanted = set(map(visible, pointers))
    if not wanted or not wanted <= set(map(visible, places)):
        choices = " or ".join(shlex.quote(visible(place)) for place in places)
        raise ModerationError(f"{preamble} {choices}; choose with --pointer")
    return [place for place in places if visible(place) in wanted]
