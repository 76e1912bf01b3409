"""The first half of a sync: read a source, and score what the catalog does not hold already."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from tollcheck.catalog.rows.columns import seller_of, terms_of
from tollcheck.catalog.rows.content import content_digest, last_updated
from tollcheck.catalog.rows.endpoints import has_identity, place_key
from tollcheck.catalog.rows.row import Entry
from tollcheck.catalog.sync.scratch import ScoredItem, Scratch
from tollcheck.db.packing import pack
from tollcheck.listing.reader import read_listing
from tollcheck.listing.shapes import RawItem
from tollcheck.listing.urls import tool_named_by
from tollcheck.messages.escaping import quoted
from tollcheck.rules.neighbours.neighbourhood import NO_SELLER
from tollcheck.rules.neighbours.traits import compared_traits
from tollcheck.scoring.score import score
from tollcheck.scoring.workers import map_items
from tollcheck.sources.source import Source

Progress = Callable[[int, int | None], None]
"""Takes how many are done, and of how many."""

_MAX_WARNINGS = 20
_ITEMS_PER_PROGRESS = 100


@dataclass
class SyncTally:
    source: Source
    error: str | None = None
    """Why the sync was not complete."""
    listings: int = 0
    scored: int = 0
    skipped: int = 0
    """Items with no identity, which cannot be stored."""
    warnings: list[str] = field(default_factory=list)
    new: int = 0
    changed: int = 0
    delisted: int = 0


def read_source(source: Source, scratch: Scratch, progress: Progress) -> SyncTally:
    tally = SyncTally(source)
    waiting: deque[tuple[float, int]] = deque()

    def changed_items() -> Iterator[RawItem]:
        for position, item in enumerate(source):
            updated = last_updated(item)
            if scratch.meet_unchanged(content_digest(item), updated, position):
                tally.listings += 1
            else:
                waiting.append((updated, position))
                yield item
            if position == 0 or (position + 1) % _ITEMS_PER_PROGRESS == 0:
                progress(position + 1, source.total)

    for outcome in map_items(_score, changed_items()):
        updated, position = waiting.popleft()
        if isinstance(outcome, str):
            tally.skipped += 1
            if tally.skipped <= _MAX_WARNINGS:
                tally.warnings.append(f"{source.name}: item {position + 1:,} was not stored: {outcome}")
            continue
        tally.listings += 1
        tally.scored += 1
        scratch.meet_changed(outcome, updated, position)
    # Such a URL names no server, so two sellers' tools can meet under it.
    shared = (one.url for one in scratch.twins() if one.url and tool_named_by(one.url))
    tally.warnings += [
        f"{source.name}: several rows share the identity {quoted(url)}, and only the one that scores lowest is stored"
        for url in islice(shared, _MAX_WARNINGS)
    ]
    tally.error = source.error or (None if tally.listings else "it holds no listings that could be read")
    return tally


def _score(item: RawItem) -> ScoredItem | str:
    """Runs in a worker. For an item that names no URL or tool, it gives what is wrong."""
    listing = read_listing(item)
    if not has_identity(listing):
        return listing.unread[0].detail if listing.unread else "it is no listing and no tool's definition"
    result = score(listing)
    entry = Entry(place_key(listing), content_digest(item), 0, pack(item), terms=terms_of(listing))
    entry.traits = compared_traits(listing)
    seller = seller_of(listing) or NO_SELLER
    return ScoredItem(listing.id, listing.url, listing.method, seller, result.trust_score, list(result.findings), entry)
