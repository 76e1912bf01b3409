"""What changed between two sources, in the words of the catalog's history, with no store."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from tollcheck.catalog.history.differences import ARRIVAL, Difference, differences
from tollcheck.catalog.history.worsening import with_worsening
from tollcheck.catalog.records import Field
from tollcheck.catalog.rows.content import content_digest, last_updated, precedence
from tollcheck.catalog.rows.endpoints import has_identity, place_key
from tollcheck.catalog.rows.row import Entry, RowSnapshot
from tollcheck.catalog.sync.moves import Vacancy, old_ids_by_new
from tollcheck.db.packing import pack, unpack
from tollcheck.listing.reader import read_listing
from tollcheck.listing.shapes import RawItem
from tollcheck.result import Result
from tollcheck.scoring.score import score
from tollcheck.scoring.workers import map_items
from tollcheck.sources.source import Source

_FIRST = (Field.RECIPIENT, Field.PRICE, Field.TERMS, Field.ANSWER, Field.SCORE)
_ORDER = [*_FIRST, *(field for field in Field if field not in (*_FIRST, Field.STATUS)), Field.STATUS]


class ListingDifference(NamedTuple):
    result: Result
    """Of the listing as the new source has it, if it does."""
    difference: Difference


@dataclass
class Crawl:
    source: Source
    copies: dict[str, list[Entry]]
    """By id. A source may list one twice."""
    skipped: int
    """Items with no identity."""


def read_crawl(source: Source, known_as: str) -> Crawl:
    """An MCP tool is identified by its source's name, so both sources are read under one."""
    crawl = Crawl(source, {}, 0)
    for copy in map_items(_copy, (item._replace(source=known_as) for item in source)):
        if copy:
            crawl.copies.setdefault(copy[0], []).append(copy[1])
        else:
            crawl.skipped += 1
    return crawl


def compare(old: Crawl, new: Crawl) -> list[ListingDifference]:
    """Recipients and prices first. A source that was read in part cannot tell what it lacks."""
    left = dict.fromkeys(one for one in old.copies if one not in new.copies and not new.source.error)
    arrived = [one for one in new.copies if one not in old.copies and not old.source.error]
    copies = old.copies | new.copies
    moved = old_ids_by_new(_vacancies(left, arrived, copies), lambda listing_id: copies[listing_id][0].listing.method)
    found: list[ListingDifference] = []
    for listing_id, present in new.copies.items():
        past = old.copies.get(moved.get(listing_id, listing_id))
        if past and {copy.digest for copy in past} != {copy.digest for copy in present}:
            before, after = _standing(past), _standing(present)
            found += _told(list(differences(before, after, {})), before, after)
    for listing_id in arrived:
        if listing_id not in moved:
            found += _told([ARRIVAL], None, _standing(copies[listing_id]))
    moved_away = set(moved.values())
    gone = Difference(Field.STATUS, "listed", "delisted")
    found += [ListingDifference(_standing(copies[one]).result, gone) for one in left if one not in moved_away]
    return sorted(found, key=lambda one: _ORDER.index(one.difference.field))


def _copy(item: RawItem) -> tuple[str, Entry] | None:
    """With its id. It is not scored yet, since most turn out to be unchanged."""
    listing = read_listing(item)
    return (
        (listing.id, Entry(place_key(listing), content_digest(item), 0, pack(item))) if has_identity(listing) else None
    )


def _vacancies(left: Iterable[str], arrived: Iterable[str], copies: dict[str, list[Entry]]) -> Iterable[Vacancy]:
    places: dict[str, Vacancy] = defaultdict(lambda: Vacancy({}, {}))
    for listing_id in left:
        places[copies[listing_id][0].url_key].left[listing_id] = 0
    for listing_id in arrived:
        places[copies[listing_id][0].url_key].arrived[listing_id] = 0
    return places.values()


def _standing(copies: list[Entry]) -> RowSnapshot:
    # A copy of each entry, or every listing that is read here would stay in memory with its crawl.
    shown = [RowSnapshot(score(entry.listing), entry, 0, False, frozenset()) for entry in map(replace, copies)]
    ranks = [
        precedence(one.result.trust_score, last_updated(unpack(one.entry.packed)), n) for n, one in enumerate(shown)
    ]
    return shown[ranks.index(max(ranks))]


def _told(news: list[Difference], before: RowSnapshot | None, after: RowSnapshot) -> Iterator[ListingDifference]:
    return (ListingDifference(after.result, difference) for difference in with_worsening(news, before, after))
