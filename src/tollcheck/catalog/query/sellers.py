"""What the stored sums say of a surface, a seller and a wallet."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, ScalarSelect, cast, func, literal, select

from tollcheck.catalog.neighbours.sightings import first_named, wallet_sightings
from tollcheck.catalog.records import Field, Overview, Page, SeverityFilter
from tollcheck.catalog.seller_records import Seller, SellerSort, Wallet, WalletSeller, WalletUse
from tollcheck.db.facets.counts import Counts, Facet, Scope, counts_of
from tollcheck.db.facets.tables import facet_counts, listing_wallets, sellers
from tollcheck.db.facets.wallets import is_wallet, wallet_key
from tollcheck.db.search.literal import holds_text
from tollcheck.db.search.words import unicode_host
from tollcheck.db.tables import AnyText, changes, listings
from tollcheck.result import Decision

_HOSTS_SHOWN = 10
_WALLETS_SHOWN = 20
_OTHER_SELLERS_SHOWN = 5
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
        severities={severity: counts[Facet.SEVERITY][severity] for severity in SeverityFilter},
        rules=_commonest(counts[Facet.RULE]),
        networks=_commonest(counts[Facet.NETWORK]),
        prices={Decimal(price) if price else None: count for price, count in counts[Facet.PRICE].items()},
        live_states=_commonest(counts[Facet.LIVE_STATE]),
    )


def is_seller(connection: Connection, domain: str) -> bool:
    return connection.scalar(select(sellers.c.domain).where(sellers.c.domain == domain)) is not None


def seller_page(
    connection: Connection, q: str, sort: SellerSort, offset: int, limit: int, with_wallets: bool
) -> Page[list[Seller]]:
    found = select(sellers).where(sellers.c.listed > 0)
    if q.strip():
        found = found.where(holds_text(connection, sellers.c.search_text, q.strip()))
    total = connection.execute(found.with_only_columns(func.count(sellers.c.domain))).scalar_one()
    page = found.order_by(*_ORDERS[sort], sellers.c.search_text).offset(min(offset, total)).limit(min(limit, total))
    return Page(sellers_from(connection, connection.execute(page).all(), with_wallets), total, total)


def sellers_from(connection: Connection, rows: Sequence[Row[Any]], with_wallets: bool = True) -> list[Seller]:
    """`rows` are whole rows of `sellers`."""
    domains = [row.domain for row in rows]
    of_recipients = (
        select(listings.c.seller, func.count(), func.max(changes.c.at))
        .join_from(changes, listings, listings.c.id == changes.c.listing_id)
        .where(changes.c.field == str(Field.RECIPIENT), listings.c.seller.in_(domains))
        .group_by(listings.c.seller)
    )
    changed = {domain: (count, at) for domain, count, at in connection.execute(of_recipients)}
    counted, wallet_counts = counts_of(connection, "seller", domains), _wallet_counts(connection, domains)
    wallets = wallet_uses(connection, domains if with_wallets else [], 0, _WALLETS_SHOWN)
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
                wallets=wallets.get(row.domain, []),
                wallet_count=wallet_counts.get(row.domain, 0),
                recipient_changes=recipient_changes,
                recipient_changed_at=changed_at,
                arrivals=dict(sorted(counts[Facet.ARRIVAL_DAY].items())),
                overview=overview,
            )
        )
    return found


def wallet_page(connection: Connection, domain: str, offset: int, limit: int) -> Page[list[WalletUse]]:
    total = _wallet_counts(connection, [domain]).get(domain, 0)
    uses = wallet_uses(connection, [domain], min(offset, total), min(limit, total))
    return Page(uses.get(domain, []), total, total)


def wallet_uses(connection: Connection, domains: list[str], offset: int, limit: int) -> dict[str, list[WalletUse]]:
    """By seller, those that it names most first."""
    if not domains:
        return {}
    order = facet_counts.c.listings.desc(), facet_counts.c.value
    place = func.row_number().over(partition_by=facet_counts.c.key, order_by=order).label("place")
    ranked = select(*facet_counts.c["key", "value", "listings"], place).where(*_paired("seller", domains)).subquery()
    page = select(ranked).where(ranked.c.place.between(offset + 1, offset + limit)).order_by(ranked.c.place)
    named = connection.execute(page.add_columns(_networks_of(ranked.c.key, ranked.c.value))).all()
    addresses = {row.value for row in named}
    since = first_named(connection, domains, addresses)
    keys = {address: wallet_key(address) for address in addresses}
    naming = _sellers_naming(connection, list(keys.values()))
    uses: dict[str, list[WalletUse]] = {domain: [] for domain in domains}
    for domain, address, count, _, networks in named:
        seller_count, first_few = naming[keys[address]]
        others = [other for other in first_few if other != domain]
        uses[domain].append(
            WalletUse(
                address=address,
                networks=tuple(sorted((networks or "").split())),
                listings=count,
                first_seen_at=since.get((domain, address)),
                other_sellers=tuple(others[:_OTHER_SELLERS_SHOWN]),
                other_seller_count=seller_count - 1,
            )
        )
    return uses


def _networks_of(domain: ColumnElement[str], address: ColumnElement[str]) -> ScalarSelect[str]:
    """Those on which a seller names a wallet."""
    key = cast(domain.op("||")(literal(" ", AnyText)).op("||")(address), AnyText)
    named_on = select(_spaced(facet_counts.c.value)).filter_by(scope="seller_wallet", facet=str(Facet.NETWORK))
    return named_on.where(facet_counts.c.key == key).scalar_subquery()


def _spaced(values: ColumnElement[str]) -> ColumnElement[str]:
    """As one value, in no set order."""
    return cast(func.aggregate_strings(values, " "), AnyText)


def _sellers_naming(connection: Connection, wallets: list[str]) -> dict[str, tuple[int, list[str]]]:
    """For each wallet, how many sellers name it, and the first few. Thousands may."""
    other = facet_counts.alias()
    same = select(other.c.value).where(other.c.scope == "wallet", other.c.facet == str(Facet.SELLER))
    same = same.where(other.c.key == facet_counts.c.key).correlate(facet_counts)
    first_few = same.order_by(other.c.value).limit(_OTHER_SELLERS_SHOWN + 1).subquery()
    joined = select(_spaced(first_few.c.value)).scalar_subquery()
    counted = select(facet_counts.c.key, facet_counts.c.listings, joined).where(facet_counts.c.key.in_(wallets))
    found = connection.execute(counted.filter_by(scope="wallet", facet=str(Facet.SELLER_COUNT))).all()
    return {wallet: (count, sorted(domains.split(" "))) for wallet, count, domains in found}


def known_address(connection: Connection, address: str) -> str | None:
    """A wallet's address as it is stored. One that no listing names any more too."""
    key = wallet_key(address)
    if named := connection.scalar(select(listing_wallets.c.address).where(listing_wallets.c.wallet == key).limit(1)):
        return str(named)
    # Stored addresses are in lower case only where case does not matter.
    return next(iter(wallet_sightings(connection, filter(is_wallet, (address.strip(), key)))), None)


def wallet_named(connection: Connection, pasted: str) -> Wallet | None:
    address, key = known_address(connection, pasted), wallet_key(pasted)
    if address is None:
        return None
    since = wallet_sightings(connection, [address]).get(address, {})
    overview = overview_from(counts_of(connection, "wallet", [key])[key])
    naming = connection.execute(select(*facet_counts.c["value", "listings"]).where(*_paired("wallet", [key])))
    now_or_before = {domain: 0 for domain in since if domain} | {row.value: row.listings for row in naming}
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


def _paired(scope: Scope, keys: list[str]) -> list[ColumnElement[bool]]:
    """The counts of these sellers' wallets, or of these wallets' sellers."""
    facet = Facet.WALLET if scope == "seller" else Facet.SELLER
    return [facet_counts.c.scope == scope, facet_counts.c.key.in_(keys), facet_counts.c.facet == str(facet)]


def _wallet_counts(connection: Connection, domains: list[str]) -> dict[str, int]:
    counted = select(facet_counts.c.key, func.count().label("wallets")).where(*_paired("seller", domains))
    return {row.key: row.wallets for row in connection.execute(counted.group_by(facet_counts.c.key))}


def _commonest(counts: Mapping[str, int], most: int | None = None) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:most])
