"""Adds up the rows of a seller, and those that name a wallet."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, func, select

from tollcheck.catalog.facets import Facets
from tollcheck.catalog.neighbours.sightings import wallet_sightings
from tollcheck.catalog.query.index import Index, SellerRows, WalletRows
from tollcheck.catalog.records import Field, Overview, Page
from tollcheck.catalog.seller_records import Seller, SellerSort, Wallet, WalletSeller, WalletUse
from tollcheck.catalog.wallets import NamedWallets, is_wallet, wallet_key
from tollcheck.chains.networks import find_network
from tollcheck.chains.tokens import format_usd
from tollcheck.db.tables import changes, listings, sightings
from tollcheck.rules.neighbours.traits import address_trait

_HOSTS_SHOWN = 10
_WALLETS_SHOWN = 20
_OTHER_SELLERS_SHOWN = 5
_SELLERS_OF_A_WALLET_SHOWN = 50
_FIRST_NAMED = select(sightings.c.address, sightings.c.at).where(
    sightings.c.key.in_(bindparam("keys", expanding=True)),
    sightings.c.address.in_(bindparam("addresses", expanding=True)),
    sightings.c.seller == bindparam("seller"),
)


class _Tally(NamedTuple):
    """What follows from a seller's own rows alone."""

    fields: dict[str, Any]
    wallets: list[tuple[str, int, tuple[str, ...]]]
    """Address, listings and networks."""
    first_named: dict[str, str]
    """By address. A sync notes its sightings last, so this is filled in later."""


def seller_page(
    index: Index, connection: Connection, q: str, sort: SellerSort, offset: int, limit: int, with_wallets: bool
) -> Page[Seller]:
    part = q.strip().lower()
    found = [pair for pair in index.sellers.items() if pair[1].listed and part in pair[0]]
    keys: dict[SellerSort, Callable[[tuple[str, SellerRows]], Any]] = {
        SellerSort.LISTINGS: lambda pair: (-len(pair[1].listed), pair[0]),
        SellerSort.FLAGGED: lambda pair: (-pair[1].flagged, -len(pair[1].listed), pair[0]),
        SellerSort.NAME: lambda pair: pair[0],
        SellerSort.NEWEST: lambda pair: (pair[1].first_seen_at, pair[0]),
    }
    first = heapq.nlargest if sort is SellerSort.NEWEST else heapq.nsmallest
    domains = [domain for domain, _ in first(offset + limit, found, key=keys[sort])[offset:]]
    return Page(sellers_named(index, connection, domains, with_wallets), len(found))


def sellers_named(index: Index, connection: Connection, domains: list[str], with_wallets: bool = True) -> list[Seller]:
    of_recipients = (
        select(listings.c.seller, func.count(), func.max(changes.c.at))
        .join_from(changes, listings, listings.c.id == changes.c.listing_id)
        .where(changes.c.field == str(Field.RECIPIENT), listings.c.seller.in_(domains))
        .group_by(listings.c.seller)
    )
    changed = {domain: (count, at) for domain, count, at in connection.execute(of_recipients)}
    sellers = []
    for domain in domains:
        rows = index.sellers[domain]
        tally: _Tally = rows.tally or _tally(index, rows)
        rows.tally = tally
        wallets = tally.wallets if with_wallets else []
        if undated := [address for address, _, _ in wallets if address not in tally.first_named]:
            tally.first_named.update(_first_named(connection, domain, undated))
        recipient_changes, changed_at = changed.get(domain, (0, None))
        sellers.append(
            Seller(
                domain=domain,
                wallets=[_wallet_use(index, domain, *wallet, tally.first_named.get(wallet[0])) for wallet in wallets],
                recipient_changes=recipient_changes,
                recipient_changed_at=changed_at,
                **tally.fields,
            )
        )
    return sellers


def known_wallet(index: Index, connection: Connection, address: str) -> WalletRows | None:
    """One that no listing names any more too."""
    key = wallet_key(address)
    if key in index.wallets:
        return index.wallets[key]
    # Stored addresses are in lower case only where case does not matter.
    spellings = [one for one in (address.strip(), key) if is_wallet(one)]
    return next(map(WalletRows, wallet_sightings(connection, spellings)), None)


def wallet_named(index: Index, connection: Connection, address: str) -> Wallet | None:
    rows = known_wallet(index, connection, address)
    if rows is None:
        return None
    since = wallet_sightings(connection, [rows.address]).get(rows.address, {})
    overview, _ = index.overview_among(rows.listed)
    named = set(map(index.wallets_of_row.__getitem__, rows.listed))
    now_or_before = {domain: 0 for domain in since if domain} | rows.sellers
    sellers = _commonest(now_or_before, _SELLERS_OF_A_WALLET_SHOWN)
    return Wallet(
        address=rows.address,
        first_seen_at=min(since.values(), default=None),
        listings=overview.read,
        decisions=overview.decisions,
        networks=_networks_by_wallet(named).get(wallet_key(address), ()),
        sellers=[WalletSeller(domain, count, since.get(domain)) for domain, count in sellers.items()],
        seller_count=len(now_or_before),
        overview=overview,
    )


def _tally(index: Index, rows: SellerRows) -> _Tally:
    overview, kinds = index.overview_among(rows.listed)
    hosts = Counter(map(index.host_of_row.__getitem__, rows.listed))
    times = Counter(map(index.first_seen_of_row.__getitem__, rows.listed))
    named = Counter(map(index.wallets_of_row.__getitem__, rows.listed))
    arrivals, wallets = Counter[str](), Counter[str]()
    for time, count in sorted(times.items()):
        arrivals[time[:10]] += count
    for one, count in named.items():
        wallets.update({address: count for _, address, _ in one})
    networks = _networks_by_wallet(named)
    fields = {
        "first_seen_at": rows.first_seen_at,
        "listings": overview.read,
        "testnet_only": overview.testnet_only,
        "delisted": len(rows.delisted),
        "decisions": overview.decisions,
        "networks": _known_networks(overview),
        "live_states": overview.live_states,
        "hosts": _commonest(hosts, _HOSTS_SHOWN),
        "host_count": len(hosts),
        "wallet_count": len(wallets),
        "arrivals": dict(arrivals),
        "overview": overview,
    }
    commonest = _commonest(wallets, _WALLETS_SHOWN).items()
    uses = [(address, count, networks[wallet_key(address)]) for address, count in commonest]
    return _Tally(fields | _price_range(kinds), uses, {})


def _first_named(connection: Connection, domain: str, addresses: list[str]) -> dict[str, str]:
    """Of one seller alone, since thousands may name one address."""
    keys = [address_trait(address).key for address in addresses]
    found = connection.execute(_FIRST_NAMED, {"seller": domain, "keys": keys, "addresses": addresses})
    return {row.address: row.at for row in found}


def _wallet_use(
    index: Index, domain: str, address: str, count: int, networks: tuple[str, ...], since: str | None
) -> WalletUse:
    sellers = index.wallets[wallet_key(address)].sellers
    others = islice((other for other in sellers if other != domain), _OTHER_SELLERS_SHOWN)
    return WalletUse(address, networks, count, since, tuple(others), len(sellers) - 1)


def _networks_by_wallet(named: Iterable[NamedWallets]) -> dict[str, tuple[str, ...]]:
    networks: dict[str, set[str]] = defaultdict(set)
    for wallets in named:
        for key, _, ids in wallets:
            networks[key].update(ids)
    return {key: tuple(sorted(ids)) for key, ids in networks.items()}


def _known_networks(overview: Overview) -> dict[str, int]:
    """Any other is listing text, of which a seller can make up any amount."""
    return {one: count for one, count in overview.networks.items() if find_network(one).kind != "unknown"}


def _price_range(kinds: list[Facets]) -> dict[str, str | None]:
    """Test money counts only where there is no other."""
    real = [kind for kind in kinds if not kind.testnet_only] or kinds
    prices = sorted(kind.price_usd for kind in real if kind.price_usd is not None)
    ends = {"lowest_usd": 0, "highest_usd": -1}
    return {name: format_usd(prices[end]) if prices else None for name, end in ends.items()}


def _commonest(counts: Mapping[str, int], most: int) -> dict[str, int]:
    return dict(heapq.nsmallest(most, counts.items(), key=lambda pair: (-pair[1], pair[0])))
