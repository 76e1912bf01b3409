"""The only way in which a row changes: load it, change what it is made from, and store its new answer and history."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from itertools import count, islice
from typing import Any, TypeVar

from sqlalchemy import Connection, Table, bindparam, func, select

from tollcheck.catalog.history.differences import ARRIVAL, Difference, differences
from tollcheck.catalog.history.worsening import with_worsening
from tollcheck.catalog.query.details import stored_result
from tollcheck.catalog.records import Cause, Field
from tollcheck.catalog.rows.answer import compose, findings_of_listing, recipients_of
from tollcheck.catalog.rows.columns import facets_of, indexed_host, listing_columns, seller_of
from tollcheck.catalog.rows.row import CatalogRow, Entry, LiveReading, Mark, Overrule, RecipientWatch, RowSnapshot
from tollcheck.catalog.rows.withholding import traces_of, withheld_result, withheld_traces
from tollcheck.db.facets.record import Facets, named_wallets
from tollcheck.db.facets.storing import store_facets
from tollcheck.db.store import Store
from tollcheck.db.tables import (
    catalog_state,
    changes,
    entries,
    former_wallets,
    listings,
    overrules,
    readings,
    sources,
)
from tollcheck.result import Result
from tollcheck.rules.neighbours import IMPOSTOR_RULE_IDS
from tollcheck.scoring.version import rules_version

# Enough to spread the cost of a commit, and few enough that other writers hardly wait.
ROWS_PER_EDIT = 200
_ENTRY_COLUMNS = [field.name for field in fields(Entry) if field.name in entries.c]
_IS_ARRIVAL = (changes.c.field == str(Field.STATUS)) & changes.c.before.is_(None)
_Item = TypeVar("_Item")


def in_batches(items: Iterable[_Item], size: int = ROWS_PER_EDIT) -> Iterator[list[_Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


@contextmanager
def edit_rows(store: Store, listing_ids: Collection[str], cause: Cause) -> Iterator["Edit"]:
    """One transaction, so readers see all of a row's update or none of it. Edits take turns, on either database."""
    with store.write() as connection:
        edit = Edit(connection, listing_ids, cause, store.now())
        yield edit
        edit.save()


class Edit:
    def __init__(self, connection: Connection, listing_ids: Collection[str], cause: Cause, now: str) -> None:
        self.connection = connection
        self.now = now
        self.rows = {listing_id: CatalogRow(listing_id, first_seen_at=now) for listing_id in listing_ids}
        """An id that the catalog does not hold has a row with no entries."""
        self._cause = cause
        self._stored_entries: dict[tuple[str, int], Entry] = {}
        next_revision = catalog_state.update().values(revision=catalog_state.c.revision + 1)
        self._revision = connection.execute(next_revision.returning(catalog_state.c.revision)).scalar_one()
        self._load()

    def move(self, old: CatalogRow, new: CatalogRow, source_id: int) -> None:
        """A source lists `new` in the place of `old`. What it decided of `old` carries over."""
        decided = old.deciding_source() == source_id
        # It is no arrival any more, or it would take the place of the next to leave as well.
        added_round = min(old.entries.pop(source_id).added_round, new.entries[source_id].added_round)
        new.entries[source_id] = replace(new.entries[source_id], added_round=added_round)
        if not decided:
            return
        if all(entry.gone for entry in old.entries.values()):
            old.replaced_by = new.id
        if new.deciding_source() != source_id:
            return
        new.past, new.first_seen_at, new.withheld = old.past, old.first_seen_at, old.withheld or new.withheld
        new.recipients, new.watch, new.marks = old.recipients, old.watch, old.marks
        new.overrules = old.overrules | new.overrules
        if old.reading and not (new.reading and new.reading.packed_terms):
            new.reading = old.reading
        # A partial sync may have taken `new` for an arrival.
        self.connection.execute(changes.delete().where(changes.c.listing_id == new.id, _IS_ARRIVAL))
        for table in (changes, former_wallets):
            self.connection.execute(table.update().where(table.c.listing_id == old.id).values(listing_id=new.id))

    def amend_arrivals(self, *, after_number: int) -> None:
        """For the rows that came after this one and have not changed since, the edit is part of their arrival."""
        new = {row.id for row in self.rows.values() if row.number is not None and row.number > after_number}
        of_new = changes.c.listing_id.in_(new)
        new -= set(self.connection.scalars(select(changes.c.listing_id).where(of_new, ~_IS_ARRIVAL)))
        untold = changes.delete().where(changes.c.listing_id.in_(new)).returning(changes.c.listing_id)
        were_news = set(self.connection.scalars(untold))
        for listing_id in new:
            self.rows[listing_id].past, self.rows[listing_id].is_news = None, listing_id in were_news

    def save(self) -> None:
        names = {source.id: source.name for source in self.connection.execute(select(*sources.c["id", "name"]))}
        last_number = self.connection.scalar(select(func.max(listings.c.number)))
        numbers = count(0 if last_number is None else last_number + 1)
        inserts: dict[Table, list[dict[str, Any]]] = defaultdict(list)
        updates = []
        facets: dict[int, Facets | None] = {}
        dropped_wallets: list[dict[str, Any]] = []
        self._follow_withholdings()
        for row in self.rows.values():
            if row.replaced_by and row.past:
                row.entries, row.reading, row.overrules, row.watch = {}, None, {}, RecipientWatch()
                shown = row.past
            elif row.entries:
                shown = self._settle(row)
                news = self._news(row, shown, names)
                inserts[changes] += [self._change(row, shown, difference) for difference in news]
                if row.past and any(difference.field is Field.RECIPIENT for difference in news):
                    dropped = _wallets(row.past) - _wallets(shown)
                    dropped_wallets += [{"wallet": wallet, "listing_id": row.id} for wallet in dropped]
            else:
                continue
            if row.withheld:
                shown = shown._replace(result=withheld_result(shown.result, shown.entry.listing))
            columns = listing_columns(row, shown) | {"revision": self._revision}
            number = next(numbers) if row.number is None else row.number
            facets[number] = None if row.replaced_by else facets_of(row, shown)
            if row.number is None:
                inserts[listings].append(columns | {"number": number})
            else:
                updates.append(columns | {"old_number": row.number})
            inserts[overrules] += [one._asdict() | {"listing_id": row.id} for one in row.overrules.values()]
            if row.reading:
                inserts[readings].append(row.reading._asdict() | {"listing_id": row.id})
        if updates:
            self.connection.execute(listings.update().where(listings.c.number == bindparam("old_number")), updates)
            for table in (overrules, readings):
                self.connection.execute(table.delete().where(table.c.listing_id.in_(self.rows)))
        self._save_entries()
        store_facets(self.connection, facets)
        for table, values in inserts.items():
            if values:
                self.connection.execute(table.insert(), values)
        if dropped_wallets:
            last_change = self.connection.scalar(select(func.max(changes.c.number)))
            self.connection.execute(former_wallets.insert().values(last_change=last_change), dropped_wallets)

    def _load(self) -> None:
        found = self.connection.execute(select(listings).where(listings.c.id.in_(self.rows))).all()
        if not found:
            return
        for one in self._parts(entries):
            entry = Entry(**{name: getattr(one, name) for name in _ENTRY_COLUMNS})
            self.rows[one.listing_id].entries[one.source_id] = entry
            self._stored_entries[one.listing_id, one.source_id] = entry
        for one in self._parts(readings):
            self.rows[one.listing_id].reading = LiveReading(*(getattr(one, name) for name in LiveReading._fields))
        for one in self._parts(overrules):
            overrule = Overrule(*(getattr(one, name) for name in Overrule._fields))
            self.rows[one.listing_id].overrules[overrule.finding_key] = overrule
        for one in found:
            row = self.rows[one.id]
            row.number = one.number
            if one.replaced_by:  # If the URL goes back to this method, it starts from its present row.
                continue
            row.first_seen_at, row.delisted_at, row.withheld = one.first_seen_at, one.delisted_at, one.withheld
            row.recipients, *watched = map(json.loads, (one.recipients, one.new_recipients, one.settled_recipients))
            row.watch = RecipientWatch(one.recipient_changed_at, *watched)
            row.marks = [Mark(*mark) for mark in json.loads(one.marks)]
            row.past = _shown(row, stored_result(one.result), one.source_id)
            if one.rules_version == rules_version() and not (row.withheld or row.overrules):
                row.scored = row.past.entry.digest, findings_of_listing(row.past.result)

    def _parts(self, table: Table) -> Iterable[Any]:
        return self.connection.execute(select(table).where(table.c.listing_id.in_(self.rows)))

    def _follow_withholdings(self) -> None:
        shown = {row.id: row.entry.listing for row in self.rows.values() if row.entries and not row.withheld}
        traces = set().union(*withheld_traces(self.connection, {seller_of(one) for one in shown.values()}).values())
        for listing_id, listing in shown.items() if traces else ():
            self.rows[listing_id].withheld = not traces.isdisjoint(traces_of(listing))

    def _news(self, row: CatalogRow, shown: RowSnapshot, source_names: dict[int, str]) -> list[Difference]:
        if row.past is None:
            is_impostor = any(mark.rule in IMPOSTOR_RULE_IDS for mark in row.marks)
            return with_worsening([ARRIVAL] if row.is_news or is_impostor else [], None, shown)
        news = list(differences(row.past, shown, source_names))
        return with_worsening(news, row.past, shown, is_restored=row.recipients == row.watch.settled)

    def _settle(self, row: CatalogRow) -> RowSnapshot:
        row.delisted_at = (row.delisted_at or self.now) if row.entry.gone else None
        # A tool's id came from its source's name, from which a key may have been removed since.
        result = replace(compose(row, self.now, self._listed_elsewhere), id=row.id)
        return _shown(row, result, row.deciding_source())

    def _listed_elsewhere(self, row: CatalogRow, recipient: str) -> bool:
        others = select(listings.c.id).where(
            listings.c.host == indexed_host(row.entry.listing),
            listings.c.id != row.id,
            # Another catalogue may let anyone vouch for an address.
            listings.c.source_id == row.deciding_source(),
            listings.c.delisted_at.is_(None),
            listings.c.replaced_by.is_(None),
            # A search with LIKE would ignore case on SQLite, and Solana's addresses do not.
            func.replace(listings.c.recipients, json.dumps(recipient), "") != listings.c.recipients,
        )
        return self.connection.scalar(others.limit(1)) is not None

    def _change(self, row: CatalogRow, shown: RowSnapshot, difference: Difference) -> dict[str, Any]:
        findings = [finding.to_dict() for finding in difference.findings]
        return difference._asdict() | {
            "listing_id": row.id,
            "at": self.now if row.past else row.first_seen_at,
            "cause": str(self._cause),
            "field": str(difference.field),
            "findings": json.dumps(findings) if findings else None,
            "was_on_mainnet": not (shown.result.testnet_only and (row.past or shown).result.testnet_only),
        }

    def _save_entries(self) -> None:
        present = {(row.id, source): entry for row in self.rows.values() for source, entry in row.entries.items()}
        outdated = [key for key, entry in self._stored_entries.items() if present.get(key) is not entry]
        if outdated:
            one = (entries.c.listing_id == bindparam("listing")) & (entries.c.source_id == bindparam("source"))
            self.connection.execute(entries.delete().where(one), [{"listing": i, "source": s} for i, s in outdated])
        fresh = [
            {"listing_id": key[0], "source_id": key[1]} | {name: getattr(entry, name) for name in _ENTRY_COLUMNS}
            for key, entry in present.items()
            if self._stored_entries.get(key) is not entry
        ]
        if fresh:
            self.connection.execute(entries.insert(), fresh)


def fill_facet_tables(connection: Connection) -> None:
    """From the stored answers, which it leaves as they are."""
    present = select(listings.c.id).where(listings.c.replaced_by.is_(None))
    # A seller is stored with the first of its rows.
    for batch in in_batches(connection.scalars(present.order_by(*listings.c["first_seen_at", "number"])).all()):
        rows = Edit(connection, batch, Cause.RULES, now="").rows.values()
        indexed = {row.number: facets_of(row, row.past) for row in rows if row.past and row.number is not None}
        store_facets(connection, indexed)


def _shown(row: CatalogRow, result: Result, source_id: int) -> RowSnapshot:
    entry = row.entries[source_id]
    return RowSnapshot(result, entry, source_id, entry.gone, frozenset(row.overrules.values()))


def _wallets(shown: RowSnapshot) -> set[str]:
    return {named.wallet for named in named_wallets(recipients_of(shown.entry.listing))}
