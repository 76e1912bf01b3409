"""The lists' index, held in memory and topped up from the rows that changed.

A database index does not help a one-letter or very common query, nor a total under several filters, and scanning
100,000 rows takes either database longer than the API may. Scanning here does not, and gives one answer on both.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import compress, islice

from sqlalchemy import Connection, func, select

from tollcheck.catalog.facets import Facets, search_form
from tollcheck.catalog.query.overview import overview_of
from tollcheck.catalog.records import Overview, Page, Sort
from tollcheck.db.tables import catalog_state, listings
from tollcheck.listing.shapes import Surface

# The rest of a longer text is searched in the database, so that huge listings cannot fill the memory.
_MAX_HELD_TEXT_BYTES = 4096
_ROWS_PER_FETCH = 2000


class Index:
    """Rows go by their `number`, which starts at 0 and has no gaps. Not safe for two threads at once."""

    def __init__(self) -> None:
        self._start_over("")

    def _start_over(self, instance: str) -> None:
        self._instance = instance
        self._revision = -1
        self._kinds: list[Facets] = []
        self._kind_by_json: dict[str, int] = {}
        self._kind_of_row: list[int] = []
        # Bytes read as Latin-1: as small as bytes, and `in` is twice as fast.
        self._texts: list[str] = []
        self._cut_texts: set[int] = set()
        self._orders: dict[Sort, list[int]] = {}
        self._overviews: dict[Surface, Overview] = {}
        self._counts: Counter[int] = Counter()

    def catch_up(self, connection: Connection) -> None:
        instance, revision = connection.execute(select(catalog_state)).one()
        if instance != self._instance or revision < self._revision:  # A backup was restored.
            self._start_over(instance)
        if revision == self._revision:
            return
        held_text = func.substr(listings.c.search_text, 1, _MAX_HELD_TEXT_BYTES)
        changed = select(listings.c.number, listings.c.facets, held_text).where(listings.c.revision > self._revision)
        for number, facets, text in connection.execute(changed.execution_options(yield_per=_ROWS_PER_FETCH)):
            self._put(number, facets, text)
        self._revision = revision

    def overview(self, surface: Surface) -> Overview:
        if surface not in self._overviews:
            counts = ((self._kinds[kind], count) for kind, count in self._counts.items() if count)
            read = [(facets, count) for facets, count in counts if facets.listed and facets.surface == surface]
            self._overviews[surface] = overview_of(read)
        return self._overviews[surface]

    def find(
        self, connection: Connection, wanted: Callable[[Facets], bool], q: str, sort: Sort, offset: int, limit: int
    ) -> Page[int]:
        allowed = [wanted(facets) for facets in self._kinds]
        matches = [allowed[kind] for kind in self._kind_of_row]
        if q and any(allowed):
            matches = self._holding(connection, q, matches)
        total = matches.count(True)
        if offset >= total:
            return Page([], total)
        ordered: Iterable[int]
        if sort is Sort.DEFAULT:
            ordered = compress(range(len(matches)), matches)
        else:
            ordered = filter(matches.__getitem__, self._order(sort))
        return Page(list(islice(ordered, offset, min(offset + limit, total))), total)

    def _put(self, number: int, facets: str, text: bytes) -> None:
        if facets not in self._kind_by_json:
            self._kind_by_json[facets] = len(self._kinds)
            self._kinds.append(Facets.from_json(facets))
        kind = self._kind_by_json[facets]
        while len(self._texts) <= number:  # Rows come in any order, so this makes room for those still to come.
            self._texts.append("")
            self._kind_of_row.append(kind)
            self._counts[kind] += 1
        self._counts[self._kind_of_row[number]] -= 1
        self._counts[kind] += 1
        self._kind_of_row[number] = kind
        self._texts[number] = text.decode("latin-1")
        if len(text) == _MAX_HELD_TEXT_BYTES:
            self._cut_texts.add(number)
        self._orders.clear()
        self._overviews.clear()

    def _holding(self, connection: Connection, q: str, candidates: list[bool]) -> list[bool]:
        needle = search_form([q])
        held_needle = needle.decode("latin-1")
        matches = [wanted and held_needle in text for wanted, text in zip(candidates, self._texts, strict=True)]
        unsure = iter([number for number in self._cut_texts if candidates[number] and not matches[number]])
        while numbers := list(islice(unsure, 50)):
            whole_texts = select(listings.c.number, listings.c.search_text).where(listings.c.number.in_(numbers))
            for number, text in connection.execute(whole_texts):
                matches[number] = needle in text
        return matches

    def _order(self, sort: Sort) -> list[int]:
        """Ties keep the default order, so that pages never overlap."""
        if sort not in self._orders:
            if sort is Sort.NAME:
                key: Callable[[int], str | int] = self._texts.__getitem__
            else:
                sign = 1 if sort is Sort.SCORE_ASC else -1
                scores = [sign * facets.score for facets in self._kinds]
                key = [scores[kind] for kind in self._kind_of_row].__getitem__
            self._orders[sort] = sorted(range(len(self._texts)), key=key)
        return self._orders[sort]
