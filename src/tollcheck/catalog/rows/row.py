"""All that one listing's answer is made from, as editing.py loads it and hands it out to be changed."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from tollcheck.db.packing import unpack
from tollcheck.listing.reader import read_listing
from tollcheck.listing.shapes import Listing
from tollcheck.result import Finding, Result
from tollcheck.rules.neighbours.traits import Traits, compared_traits


@dataclass
class Entry:
    """What one source says of the listing. All but the last field are columns of `entries`."""

    url_key: str
    digest: str
    added_round: int
    packed: bytes
    missing_round: int | None = None
    gone: bool = False
    terms: str | None = None
    """The words that it is found by, where they are known already."""

    @cached_property
    def listing(self) -> Listing:
        return read_listing(unpack(self.packed))

    @cached_property
    def traits(self) -> Traits | None:
        return compared_traits(self.listing)


class LiveReading(NamedTuple):
    """The columns of `readings`."""

    state: str
    status: int | None = None
    checked_at: str | None = None
    terms_at: str | None = None
    recipient_streak: int = 0
    packed_terms: bytes | None = None
    cause: str | None = None


class Overrule(NamedTuple):
    """The columns of `overrules`."""

    finding_key: str
    rule: str
    pointer: str
    is_live: bool
    severity: str
    part_digest: str
    reason: str
    at: str


class Mark(NamedTuple):
    """What a rule across listings found."""

    rule: str
    severity: str
    pointer: str
    evidence: str
    imitates: str | None = None


class RecipientWatch(NamedTuple):
    """When recipients last joined, which are new, and the [network, address] pairs from before any of them."""

    changed_at: str | None = None
    new: Sequence[str] = ()
    settled: Sequence[list[str]] = ()


class RowSnapshot(NamedTuple):
    """What the catalog says of a row at one moment. History is the difference between two of these."""

    result: Result
    entry: Entry
    source_id: int
    delisted: bool
    overrules: frozenset[Overrule]


@dataclass
class CatalogRow:
    id: str
    first_seen_at: str
    number: int | None = None
    """None until it is first stored."""
    past: RowSnapshot | None = None
    entries: dict[int, Entry] = field(default_factory=dict)
    """By source. To change one, put a new one in its place."""
    reading: LiveReading | None = None
    overrules: dict[str, Overrule] = field(default_factory=dict)
    withheld: bool = False
    delisted_at: str | None = None
    replaced_by: str | None = None
    recipients: list[list[str]] = field(default_factory=list)
    watch: RecipientWatch = field(default_factory=RecipientWatch)
    marks: list[Mark] = field(default_factory=list)
    is_news: bool = False
    """Whether its arrival goes into history. A source's first sync is no news."""
    scored: tuple[str, list[Finding]] | None = None
    """An entry's digest and its findings, where they are known already."""

    def deciding_source(self) -> int:
        """The first added of those that list it. Once none does, the one that decided last."""
        listing_it = [source_id for source_id, entry in self.entries.items() if not entry.gone]
        if listing_it:
            return min(listing_it)
        return self.past.source_id if self.past and self.past.source_id in self.entries else min(self.entries)

    @property
    def entry(self) -> Entry:
        return self.entries[self.deciding_source()]

    def live_402(self) -> Listing | None:
        if self.reading is None or self.reading.packed_terms is None:
            return None
        return read_listing(unpack(self.reading.packed_terms), url=self.entry.listing.url)
