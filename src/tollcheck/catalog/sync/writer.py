"""The second half of a sync: store what the read met. Each step can be done again, so an interruption loses nothing."""

from collections.abc import Iterator
from dataclasses import dataclass

from tollcheck.catalog.neighbours import marks_on_arrival, neighbourhood
from tollcheck.catalog.query.details import stored_listing
from tollcheck.catalog.records import Cause
from tollcheck.catalog.rows.answer import keep_overrules
from tollcheck.catalog.rows.content import says_the_same
from tollcheck.catalog.rows.editing import ROWS_PER_EDIT, Edit, edit_rows, in_batches
from tollcheck.catalog.rows.row import Mark
from tollcheck.catalog.sync.intake import Progress, SyncTally
from tollcheck.catalog.sync.moves import old_ids_by_new
from tollcheck.catalog.sync.scratch import ScoredItem, Scratch
from tollcheck.catalog.sync.source_records import SourceRecord, mark_gone, set_missing_round
from tollcheck.db.store import Store

_MAX_CHARS_PER_EDIT = 4 << 20


@dataclass
class SyncWriter:
    store: Store
    source: SourceRecord
    scratch: Scratch
    tally: SyncTally
    sync: int
    """Its number, by which the rules across listings tell what came earlier."""

    def store_listings(self, progress: Progress) -> None:
        vacancies = () if self.tally.error else self.scratch.vacancies(self.source.round)
        old_ids = old_ids_by_new(vacancies, self._method_of)
        moved = list(old_ids.values())
        done, total = 0, self.scratch.count_changed()
        around = neighbourhood(self.store, self.sync, self.scratch.traits_with)
        if around.has_past:
            self.scratch.index_traits()
        for batch in self._batches():
            pairs = {scored.id: old_ids.pop(scored.id) for scored in batch if scored.id in old_ids}
            arrivals = {scored.id: (scored.seller, scored.entry.traits) for scored in batch if scored.entry.traits}
            self._store_batch(batch, pairs, marks_on_arrival(around, arrivals))
            done += len(batch)
            progress(done, total)
        for leftover in in_batches(old_ids.items()):  # Their new rows came with a partial sync.
            self._store_batch([], dict(leftover), {})
        self.scratch.forget(moved)
        set_missing_round(self.store, self.source, self.scratch.returned(), None)

    def count_absences(self) -> None:
        self.tally.delisted = mark_gone(self.store, self.source.id, self.scratch.missing_twice(self.source.round))
        set_missing_round(self.store, self.source, self.scratch.missing_once(), self.source.round)

    def _method_of(self, listing_id: str) -> str | None:
        if scored := self.scratch.changed_item(listing_id):
            return scored.method
        with self.store.read() as connection:
            return stored_listing(connection, listing_id, self.source.id).method

    def _batches(self) -> Iterator[list[ScoredItem]]:
        batch: list[ScoredItem] = []
        chars = 0
        for scored in self.scratch.changed():
            # This parses the listing outside the transaction, which gives other writers their turn.
            chars += sum(map(len, scored.entry.listing.strings))
            batch.append(scored)
            if len(batch) == ROWS_PER_EDIT or chars > _MAX_CHARS_PER_EDIT:
                yield batch
                batch, chars = [], 0
        if batch:
            yield batch

    def _store_batch(self, batch: list[ScoredItem], old_ids: dict[str, str], marks: dict[str, list[Mark]]) -> None:
        siblings = {scored.id: self.scratch.older_siblings(scored, self.source.round) for scored in batch}
        listing_ids = [*siblings, *old_ids, *old_ids.values(), *(one for ids in siblings.values() for one in ids)]
        with edit_rows(self.store, listing_ids, Cause.LISTING) as edit:
            for scored in batch:
                self._put(edit, scored, siblings[scored.id], has_moved=scored.id in old_ids)
            for new_id, old_id in old_ids.items():
                edit.move(edit.rows[old_id], edit.rows[new_id], self.source.id)
            # An impostor must not be served as Safe while the rest of its source is stored, or if that is cut off.
            for scored in batch:
                row, new = edit.rows[scored.id], marks.get(scored.id)
                if new and row.entry is scored.entry:
                    row.marks = new + [old for old in row.marks if all(old.rule != mark.rule for mark in new)]

    def _put(self, edit: Edit, scored: ScoredItem, siblings: list[str], *, has_moved: bool) -> None:
        row, entry = edit.rows[scored.id], scored.entry
        entry.added_round = self.source.round
        stored = row.entries.get(self.source.id)
        if stored and not stored.gone:
            if self.scratch.yields_to_stored(scored.id, stored):
                return
            entry.added_round = stored.added_round
        elif siblings and self.scratch.met_all_at(entry.url_key):
            entry.added_round -= 1  # It was seen beside the others, so it is not in the place of one that leaves next.
        if not row.entries:
            row.is_news = self.source.complete_syncs > 0
            # Otherwise a hijacker could list a second method first, and let the old one lapse.
            row.recipients = [pair for sibling in siblings for pair in edit.rows[sibling].recipients]
        if stored and not (stored.gone or has_moved) and says_the_same(stored.listing, entry.listing):
            keep_overrules(row, stored.digest, entry.digest)
        elif stored or has_moved:
            self.tally.changed += 1
        else:
            self.tally.new += 1
        row.entries[self.source.id] = entry
        row.scored = entry.digest, scored.findings
