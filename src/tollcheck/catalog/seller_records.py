"""What the catalog says of a seller and of a wallet. Test networks count throughout, and delisted rows do not."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated

from tollcheck.catalog.records import Overview
from tollcheck.result import Decision
from tollcheck.result.json_record import LISTING_TEXT, JsonRecord, Note, Time

_ByAnswer = Annotated[dict[Decision, int], Note("Listings by answer.")]


class SellerSort(StrEnum):
    LISTINGS = "listings"
    NEWEST = "newest"
    NAME = "name"
    FLAGGED = "flagged"
    """The most listings that are not Safe first."""


@dataclass(frozen=True, slots=True)
class WalletUse(JsonRecord):
    address: Annotated[str, LISTING_TEXT]
    networks: tuple[str, ...]
    listings: Annotated[int, Note("How many of this seller's listings name it.")]
    first_seen_at: Annotated[Time | None, Note("When this seller was first seen to name it.")]
    other_sellers: Annotated[tuple[str, ...], Note("Up to five. Anyone can list anyone's address.")]
    other_seller_count: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Seller(JsonRecord):
    _unpublished = ("overview",)
    domain: Annotated[str, Note("The registrable domain.")]
    unicode_domain: Annotated[str | None, Note("As people write it, where that differs. It may pass for another.")]
    imitates: Annotated[tuple[str, ...], Note("The earlier sellers that its `imitates-seller` findings are about.")]
    first_seen_at: Time
    listings: Annotated[int, Note("Those on test networks count, and delisted ones do not.")]
    testnet_only: int
    delisted: int
    decisions: _ByAnswer
    networks: Annotated[dict[str, int], Note("Listings by known network.")]
    lowest_usd: Annotated[str | None, Note("Test money counts only where the seller takes no other.")]
    highest_usd: Annotated[str | None, Note("Of the dearest option of any listing.")]
    live_states: Annotated[dict[str, int], Note("Listings by how their endpoints answered the weekly run.")]
    hosts: Annotated[dict[str, int], Note("Listings by host, for the ten commonest.")]
    host_count: int
    wallets: Annotated[list[WalletUse], Note("The twenty that it names most.")]
    wallet_count: int
    recipient_changes: Annotated[int, Note("How often a listing's recipients have changed.")]
    recipient_changed_at: Time | None
    arrivals: Annotated[dict[str, int], Note("Listings by the day on which they were first seen.")]
    overview: Overview


@dataclass(frozen=True, slots=True)
class WalletSeller(JsonRecord):
    domain: str
    listings: Annotated[int, Note("How many of its listings name this wallet: 0 if it has stopped.")]
    first_seen_at: Annotated[Time | None, Note("When it was first seen to name this wallet.")]


@dataclass(frozen=True, slots=True, kw_only=True)
class Wallet(JsonRecord):
    _unpublished = ("overview",)
    address: Annotated[str, LISTING_TEXT]
    first_seen_at: Time | None
    listings: int
    decisions: _ByAnswer
    networks: tuple[str, ...]
    sellers: Annotated[list[WalletSeller], Note("The fifty that name it most. Anyone can list anyone's address.")]
    seller_count: int
    overview: Overview
