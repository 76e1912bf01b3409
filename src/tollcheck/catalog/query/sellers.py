"""What the stored sums say of a surface, a seller and a wallet."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from sqlalchemy import ColumnElement, Connection, LargeBinary, Row, cast, func, select

from tollcheck.catalog.records import Field, Overview, Page
from tollcheck.catalog.seller_records import Seller, SellerSort, Wallet, WalletSeller, WalletUse
from tollcheck.db.facets.counts import Counts, Facet, counts_of
from tollcheck.db.facets.record import is_wallet, wallet_key
from tollcheck.db.facets.storing import OTHER_SELLERS_SHOWN
from tollcheck.db.facets.tables import listing_wallets, seller_wallets, sellers, wallets
from tollcheck.db.search.literal import holds_text
from tollcheck.db.search.words import unicode_host
from tollcheck.db.tables import changes, is_among, listings, sightings
from tollcheck.result import Decision
from tollcheck.rules.neighbours.traits import address_trait, storable_address

_HOSTS_SHOWN = 10
WALLETS_SHOWN = 20
_SELLERS_OF_A_WALLET_SHOWN = 50
_ORDERS: dict[SellerSort, list[ColumnElement[Any]]] = {
    SellerSort.LISTINGS: [sellers.c.listed.desc()],
    SellerSort.FLAGGED: [sellers.c.flagged.desc(), sellers.c.listed.desc()],
    SellerSort.NAME: [],
    SellerSort.NEWEST: [sellers.c.first_seen_at.desc(), sellers.c.search_text.desc()],
}


def overview_from(counts: Counts) -> Overview:
    return Overview(
        read=counts[Facet.STATUS]["listed"],
        testnet_only=counts[Facet.STATUS]["testnet_only"],
        decisions={decision: counts[Facet.DECISION][decision] for decision in Decision},
        rules=_commonest(counts[Facet.RULE]),
        networks=_commonest(counts[Facet.NETWORK]),
        prices={Decimal(price) if price else None: count for price, count in counts[Facet.PRICE].items()},
        live_states=_commonest(counts[Facet.LIVE_STATE]),
    )


def seller_page(
    connection: Connection, q: str, sort: SellerSort, offset: int, limit: int, most_wallets: int
) -> Page[list[Seller]]:
    found = select(sellers).where(sellers.c.listed > 0)
    if q.strip():
        found = found.where(holds_text(connection, sellers.c.search_text, q.strip()))
    total = connection.execute(found.with_only_columns(func.count(sellers.c.domain))).scalar_one()
    page = found.order_by(*_ORDERS[sort], sellers.c.search_text).offset(min(offset, total)).limit(min(limit, total))
    return Page(sellers_from(connection, connection.execute(page).all(), most_wallets), total, total)


def sellers_from(connection: Connection, rows: Sequence[Row[Any]], most_wallets: int) -> list[Seller]:
    """`rows` are whole rows of `sellers`."""
    domains = [row.domain for row in rows]
    of_recipients = (
        select(listings.c.seller, func.count(), func.max(changes.c.at))
        .join_from(changes, listings, listings.c.id == changes.c.listing_id)
        .where(changes.c.field == str(Field.RECIPIENT), is_among(connection, listings.c.seller, domains))
        .group_by(listings.c.seller)
    )
    changed = {domain: (count, at) for domain, count, at in connection.execute(of_recipients)}
    counted, named = counts_of(connection, "seller", domains), wallet_counts(connection, domains)
    uses = wallet_uses(connection, domains, 0, most_wallets) if most_wallets else {}
    found = []
    for row in rows:
        counts, in_unicode = counted[row.domain], unicode_host(row.domain)
        overview = overview_from(counts)
        # Test money counts only where there is no other.
        prices = sorted(filter(None, counts[Facet.REAL_PRICES] or counts[Facet.TEST_PRICES]), key=Decimal)
        recipient_changes, changed_at = changed.get(row.domain, (0, None))
        found.append(
            Seller(
                domain=row.domain,
                unicode_domain=in_unicode if in_unicode != row.domain else None,
                imitates=tuple(_commonest(counts[Facet.IMITATES])),
                first_seen_at=row.first_seen_at,
                listings=overview.read,
                testnet_only=overview.testnet_only,
                delisted=counts[Facet.STATUS]["delisted"],
                decisions=overview.decisions,
                networks=overview.networks,
                lowest_usd=prices[0] if prices else None,
                highest_usd=prices[-1] if prices else None,
                live_states=overview.live_states,
                hosts=_commonest(counts[Facet.HOST], _HOSTS_SHOWN),
                host_count=len(counts[Facet.HOST]),
                wallets=uses.get(row.domain, []),
                wallet_count=named[row.domain],
                recipient_changes=recipient_changes,
                recipient_changed_at=changed_at,
                arrivals=dict(sorted(counts[Facet.ARRIVAL_DAY].items())),
                overview=overview,
            )
        )
    return found


def wallet_uses(connection: Connection, domains: list[str], offset: int, limit: int) -> dict[str, list[WalletUse]]:
    """By seller, those that it names most first."""
    named, listed = seller_wallets.c["seller", "address", "wallet"], func.sum(seller_wallets.c.listings)
    place = func.row_number().over(
        partition_by=named.seller, order_by=[listed.desc(), cast(named.address, LargeBinary)]
    )
    networks = func.aggregate_strings(seller_wallets.c.networks, " ")
    ranked = select(*named, listed.label("listings"), networks.label("networks"), place.label("place")).group_by(*named)
    use = ranked.where(is_among(connection, named.seller, domains)).subquery().c
    since = select(sightings.c.at).filter_by(seller=use.seller, address=use.address).scalar_subquery()
    page = select(
        use.seller, use.address, use.networks, use.listings, since, wallets.c.sellers, wallets.c.first_sellers
    )
    page = page.where(wallets.c.wallet == use.wallet, use.place.between(offset + 1, offset + limit)).order_by(use.place)
    uses = defaultdict(list)
    for domain, address, named_on, count, at, sellers_naming, first_few in connection.execute(page).all():
        on = tuple(sorted(set(named_on.split())))
        others = tuple(sorted(set(first_few.split()) - {domain})[:OTHER_SELLERS_SHOWN])
        uses[domain].append(WalletUse(address, on, count, at, others, sellers_naming - 1))
    return uses


def known_address(connection: Connection, address: str) -> str | None:
    """A wallet's address as it is stored. One that no listing names any more too."""
    key = wallet_key(address)
    if named := connection.scalar(select(listing_wallets.c.address).where(listing_wallets.c.wallet == key).limit(1)):
        return str(named)
    # Stored addresses are in lower case only where case does not matter.
    return next((one for one in (address.strip(), key) if is_wallet(one) and first_named_by(connection, one)), None)


def first_named_by(connection: Connection, address: str) -> dict[str, str]:
    """When each seller first named a canonical address. "" is no seller."""
    trait = address_trait(storable_address(address))
    return {row.seller: row.at for row in connection.execute(select(sightings).filter_by(**trait._asdict()))}


def wallet_named(connection: Connection, pasted: str) -> Wallet | None:
    address, key = known_address(connection, pasted), wallet_key(pasted)
    if address is None:
        return None
    since = first_named_by(connection, address)
    counts = counts_of(connection, "wallet", [key])[key]
    overview = overview_from(counts)
    now_or_before = {domain: 0 for domain in since if domain} | counts[Facet.SELLER]
    shown = _commonest(now_or_before, _SELLERS_OF_A_WALLET_SHOWN)
    return Wallet(
        address=address,
        first_seen_at=min(since.values(), default=None),
        listings=overview.read,
        decisions=overview.decisions,
        networks=tuple(sorted(overview.networks)),
        sellers=[WalletSeller(domain, count, since.get(domain)) for domain, count in shown.items()],
        seller_count=len(now_or_before),
        overview=overview,
    )


def wallet_counts(connection: Connection, domains: list[str]) -> Counter[str]:
    counted = select(seller_wallets.c.seller, func.count(seller_wallets.c.address.distinct())).group_by("seller")
    return Counter(
        dict(connection.execute(counted.where(is_among(connection, seller_wallets.c.seller, domains))).all())
    )


def _commonest(counts: Mapping[str, int], most: int | None = None) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:most])
