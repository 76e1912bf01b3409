"""What the catalog is asked, and what it answers with. A withheld listing's text is in none of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from typing import Annotated, Any, Generic, Literal, NamedTuple, TypeVar

from tollcheck.listing.shapes import Listing, Option, Surface
from tollcheck.result import Decision, Finding, Result
from tollcheck.result.json_record import LISTING_TEXT, JsonRecord, Note, Time
from tollcheck.result.live_state import LiveState

ROWS_PER_SELLER = 3
"""How many of a seller's matches a search shows before those of others."""
_Rows = TypeVar("_Rows")


class Sort(StrEnum):
    DEFAULT = "default"
    SCORE_ASC = "score-asc"
    SCORE_DESC = "score-desc"
    NAME = "name"
    PRICE = "price"


class SeverityFilter(StrEnum):
    CRITICAL = "critical"
    """Has a critical finding."""
    HIGH = "high"
    """Has a high finding."""
    CLEAN = "clean"
    """Has neither."""


class Cause(StrEnum):
    LISTING = "listing"
    LIVE = "live"
    RULES = "rules"
    OVERRULE = "overrule"


class Field(StrEnum):
    """What a change is about. docs/search.md gives the values of each."""

    STATUS = "status"
    SOURCE = "source"
    METHOD = "method"
    URL = "url"
    NAME = "name"
    DESCRIPTION = "description"
    TEXT = "text"
    PRICE = "price"
    TERMS = "terms"
    RECIPIENT = "recipient"
    ANSWER = "answer"
    SCORE = "score"
    OVERRULE = "overrule"


@dataclass(frozen=True, slots=True, kw_only=True)
class Query:
    surface: Surface = "mcp"
    """The all-tools list is the other surface alone, so x402 rows have to be asked for."""
    q: str = ""
    """A literal part of the text."""
    search: str = ""
    """Words, or a pasted URL, host or wallet. The default order is then the best match first."""
    seller: str | None = None
    pay_to: str | None = None
    rule: str | None = None
    decision: Decision | None = None
    severity: SeverityFilter | None = None
    network: str | None = None
    """In any spelling that a listing may use."""
    max_price_usd: Decimal | None = None
    """With `network`, this and all else about prices means the price on that network."""
    price_above_usd: Decimal | None = None
    unpriced: bool = False
    live_state: LiveState | None = None
    discoverable: bool = False
    """Only the rows that the discovery routes serve. `kind`, `scheme` and `extensions` are known of those alone."""
    kind: str | None = None
    scheme: str | None = None
    extensions: tuple[str, ...] = ()
    per_seller: int | None = None
    """A search by words leaves out each seller's matches past this many."""
    sort: Sort = Sort.DEFAULT
    limit: int = 50
    offset: int = 0


class WordsHeld(NamedTuple):
    held: int
    asked: int
    """Words such as "the" do not count."""


@dataclass(frozen=True, slots=True)
class Page(Generic[_Rows]):
    rows: _Rows
    total: int
    """All that match."""
    pageable: int
    """How many of those an offset can reach. It is lower only under `per_seller`."""
    words: WordsHeld | None = None
    """Set where no row holds every word of a search, and these hold the most."""


@dataclass(frozen=True, slots=True)
class ListRow:
    result: Result
    description: str
    withheld: bool
    source: str
    seller: str | None
    price_usd: str | None
    """On the query's network, if it names one."""
    highest_usd: str | None
    """Of its dearest option on any network, where that is above `price_usd`."""
    delisted: bool
    """Only a pasted URL finds such a row."""
    more_from_seller: int
    """On the last row shown of a seller, how many of its matches `per_seller` left out."""


class DiscoveryRow(NamedTuple):
    packed: bytes
    """The listing, still compressed, since a slow reader may hold it for long."""
    seller: str | None
    more_from_seller: int


class Destination(NamedTuple):
    kind: Literal["listing", "seller", "wallet"]
    key: str
    """An id, a domain or an address."""
    unlisted: bool = False
    """The URL itself is not listed, so its seller's page is no answer about it."""


@dataclass(frozen=True, slots=True)
class Change(JsonRecord):
    _unpublished = ("number", "worsened")
    number: int
    """Unique, and higher for a later change."""
    at: Time
    field: Field
    before: Annotated[str | None, LISTING_TEXT]
    after: Annotated[str | None, LISTING_TEXT]
    cause: Cause
    worsened: bool
    """Set on one of the changes with which a listing became a greater risk."""
    findings: Annotated[tuple[Finding, ...], Note("For a change for the worse: the findings that came with it.")] = ()
    option: Annotated[str | None, Note("For a price: the options that it is about, as in `USDC on Base`.")] = None


@dataclass(frozen=True, slots=True)
class FeedItem:
    change: Change
    result: Result
    """The listing as it is now."""


@dataclass(frozen=True, slots=True)
class PublicOverrule(JsonRecord):
    rule: str
    pointer: str
    reason: str
    at: Time


class SyncState(StrEnum):
    """How a source's latest sync stands."""

    READING = "reading"
    STORING = "storing"
    COMPLETE = "complete"
    PARTIAL = "partial"
    CUT_OFF = "cut_off"
    """Its process ended before it did."""
    FAILED = "failed"
    """The source could not be reached, or what it gave could not be read."""
    NOT_FOUND = "not_found"
    """Its name is neither a file's nor a URL."""
    EMPTY = "empty"


@dataclass(frozen=True, slots=True)
class SourceStatus:
    name: str
    """Fit for the public: no password, query or folder."""
    last_complete_at: str | None
    last_attempt_at: str | None
    last_count: int | None
    last_was_partial: bool
    state: SyncState = SyncState.COMPLETE
    """Only `Catalog.sources` knows of a sync that has not ended, and gives the three fields below for it."""
    started_at: str | None = None
    rows_done: int | None = None
    """Read, or else stored."""
    rows_expected: int | None = None
    id: int | None = None
    """None for one that does not exist."""
    stated_rows: int | None = None
    """The total that it claimed at the last read."""
    data_at: str | None = None
    """When a file's content was made, as far as that is known."""


@dataclass(frozen=True, slots=True)
class Detail(JsonRecord):
    _unpublished = ("result", "source", "history_next", "listing", "live_402", "options", "live_options", "twin")
    result: Result
    source: SourceStatus
    seller: Annotated[str | None, Note("The registrable domain.")]
    imitates: Annotated[str | None, Note("The earlier seller that an `imitates-seller` finding is about.")]
    highest_usd: Annotated[str | None, Note("The price of its dearest option, as `price_usd` is of its cheapest.")]
    first_seen_at: Time
    delisted_at: Time | None
    withheld: Annotated[bool, Note("Whether the operator withholds the listing's text.")]
    overrules: Annotated[list[PublicOverrule], Note("Findings that the operator has set aside.")]
    history: Annotated[list[Change], Note("Newest first.")]
    history_next: int | None
    """The `history_before` of the next page, where a limit cut the history short."""
    listing: Listing | None = None
    """The deciding source's listing, unless withheld. Pointers lead into its `item`."""
    live_402: Listing | None = None
    """The last readable 402, unless withheld. The pointers of findings with `seen_at` lead into it."""
    options: Sequence[Option] = ()
    """The listing's payment options. Those of a withheld one hold no prose."""
    live_options: Sequence[Option] = ()
    twin: Result | None = None
    """A listed row at the same endpoint under the other scheme."""

    def to_dict(self) -> dict[str, Any]:
        """The form that the API, `show` and `export` share."""
        return self.result.to_dict() | {"source": self.source.name} | JsonRecord.to_dict(self)


@dataclass(frozen=True, slots=True)
class Overview:
    """One surface in numbers. No delisted row counts. Test networks count in the first two and in `networks`."""

    read: int
    testnet_only: int
    decisions: dict[Decision, int]
    rules: dict[str, int]
    """How many listings each rule fires on, the commonest first."""
    networks: dict[str, int]
    """The commonest first. An id that is not in the network table is listing text."""
    prices: dict[Decimal | None, int]
    live_states: dict[str, int]

    @property
    def listed(self) -> int:
        return self.read - self.testnet_only
