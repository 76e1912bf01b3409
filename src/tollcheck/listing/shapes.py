"""An item as a source gave it, and the listing that was read from it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from tollcheck.chains.networks import Network
from tollcheck.chains.tokens import Token
from tollcheck.listing.severity import Severity

Surface = Literal["x402", "mcp"]
ResultSurface = Literal["x402", "mcp", "text"]
"""Bare text has a result, but no place in a source or a catalog."""
ItemKind = Literal["route", "prompt", "resource", "server", "reply-body"]


class SideText(NamedTuple):
    """What an agent reads beside an item: a 402's body, or the text of the document that the item is a row of."""

    name: Literal["body", "document"]
    text: str
    """JSON, or else any text."""
    line: int | None = None
    problem: str | None = None
    """Why `text` is not the whole of it."""


class RawItem(NamedTuple):
    """One item of a source, as JSON text that has not been parsed yet."""

    text: str
    source: str = ""
    line: int | None = None
    surface: Surface | None = None
    """Set where the item's container decides it. Otherwise the item's own shape does."""
    problem: str | None = None
    """Why the source could not give the item's text."""
    header: str | None = None
    """The `PAYMENT-REQUIRED` value that the text came from."""
    beside: tuple[SideText, ...] = ()
    kind: ItemKind | None = None
    """A row of a seller's own file, an MCP entry other than a tool, or terms from the body of a 402."""
    url: str | None = None
    """Where the container gives it, as OpenAPI does. A route's may be a bare path."""
    method: str | None = None
    """Where the container gives it, or the request that the item answered."""


class Flaw(NamedTuple):
    """Something wrong at one place in an item."""

    pointer: str
    detail: str
    severity: Severity | None = None
    """In place of its rule's."""


class Offer(NamedTuple):
    """The object that states an item's terms: the item itself, the 402 in an envelope, or a tool's `_meta.x402`."""

    pointer: str
    fields: dict[str, Any]


@dataclass(slots=True)
class Option:
    """One way to pay: an entry of `accepts`."""

    pointer: str
    given: dict[str, Any]
    scheme: str
    network: Network
    pay_to: str | None
    recipient: str | None
    """`pay_to` in the form that is compared."""
    asset: str | None
    """The token's address, in the form that is compared."""
    token: Token | None
    amount: Decimal | None
    """In the token's smallest unit. Where two are stated, the higher."""
    amount_pointer: str
    price_usd: Decimal | None
    flaws: list[Flaw]
    is_bare_address: bool = False

    @property
    def extra(self) -> dict[str, Any]:
        """Empty unless `given` has an object there."""
        extra = self.given.get("extra")
        return extra if isinstance(extra, dict) else {}

    def pointer_to(self, key: str) -> str:
        """A missing field is reported at its option, so that every pointer resolves."""
        return f"{self.pointer}/{key}" if key in self.given and not self.is_bare_address else self.pointer


class Terms:
    """A listing's payment options, and what follows from them alone."""

    __slots__ = ("cheapest", "networks", "options", "pay_to", "pointer", "price_usd", "testnet_only")

    def __init__(self, options: Sequence[Option], pointer: str = "/accepts") -> None:
        self.options = options
        self.pointer = pointer
        networks: dict[str, None] = {}
        recipients: dict[str | None, str] = {}
        kinds = set()
        for option in options:
            kinds.add(option.network.kind)
            if option.network.id:
                networks[option.network.id] = None
            if option.pay_to:
                recipients.setdefault(option.recipient, option.pay_to)
        self.networks = tuple(networks)
        self.pay_to = tuple(recipients.values())
        self.testnet_only = kinds == {"test"}

        self.cheapest: Option | None = None
        self.price_usd: Decimal | None = None
        for option in options:
            # Test networks count only where there is nothing else.
            counts = option.network.kind == "main" or self.testnet_only
            if counts and (usd := option.price_usd) is not None and (self.price_usd is None or usd < self.price_usd):
                self.cheapest, self.price_usd = option, usd


NO_TERMS = Terms((), pointer="")


@dataclass(slots=True)
class Listing:
    id: str
    surface: ResultSurface
    name: str
    item: Any
    """The parsed item, which pointers lead into. What stood beside it is added under keys such as "(body)"."""
    strings: set[str]
    """Every key and string value, but for those of `document`."""
    unread: list[Flaw]
    url: str | None = None
    url_pointer: str = ""
    host: str | None = None
    method: str | None = None
    tool_name: str | None = None
    descriptions: dict[str, str] = field(default_factory=dict)
    """By pointer, the main one first."""
    terms: Terms = NO_TERMS
    example_pointers: list[str] = field(default_factory=list)
    header: str | None = None
    kind: ItemKind | None = None
    offer: Offer | None = None
    """None where there are no terms to judge."""
    is_only_declared: bool = False
    """It is said to be paid, and its terms are left to its 402."""
    stated_recipients: Terms = NO_TERMS
    """Those that a seller's own file gives outside `accepts`. Only the rules on a recipient apply to them."""
    reply: str | None = None
    """The JSON of a saved MCP result, which is judged as a reply and not as a listing."""
    document: tuple[str, SideText] | None = None
    """With its pointer. Many rows share it, so it is read apart from them, once."""

    @property
    def description(self) -> str:
        return next(iter(self.descriptions.values()), "")

    @property
    def options(self) -> Sequence[Option]:
        return self.terms.options

    @property
    def is_402(self) -> bool:
        """As a client gets it. A catalogue's row, which was rewritten on the way, has a URL or a type at its top."""
        if self.offer is None or self.surface != "x402" or self.kind == "route":
            return False
        fields = self.offer.fields
        is_row = isinstance(fields.get("resource"), str) or "url" in fields or "type" in fields
        return not is_row or self.header is not None or self.kind == "reply-body"
