"""`tollcheck sellers` and `wallet`."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated

import typer

from tollcheck.catalog.seller_records import Seller, SellerSort, Wallet
from tollcheck.chains.dollars import in_dollars
from tollcheck.chains.networks import find_network
from tollcheck.cli.console import tell
from tollcheck.cli.operator.catalog_commands import LayoutOption
from tollcheck.cli.operator.catalog_output import Layout, print_facts, print_json
from tollcheck.cli.operator.store_access import opened_store
from tollcheck.messages.errors import UserError
from tollcheck.messages.escaping import quoted, visible
from tollcheck.report.terminal import Terminal
from tollcheck.result import Decision
from tollcheck.result.live_state import LiveState

_SHARING_NOTE = "Anyone can list anyone's address, so a shared wallet does not show a shared owner."


def register(app: typer.Typer) -> None:
    for command in (sellers, wallet):
        app.command()(command)


def sellers(
    domain: Annotated[str | None, typer.Argument(help="One seller's domain, or a host or URL under it.")] = None,
    sort: Annotated[SellerSort, typer.Option(help="flagged: the most that are not Safe.")] = SellerSort.LISTINGS,
    limit: Annotated[int, typer.Option(min=1, help="How many to print.")] = 50,
    offset: Annotated[int, typer.Option(min=0, help="How many to skip.")] = 0,
    layout: LayoutOption = "text",
) -> None:
    """List the catalog's sellers, or print what is known of one."""
    from tollcheck.catalog.query.catalog import Catalog

    with opened_store(must_exist=True) as (store, _):
        catalog = Catalog(store)
        if domain is None:
            page = catalog.sellers(sort=sort, offset=offset, limit=limit)
            _print_sellers(page.rows, layout)
            tell(f"{len(page.rows):,} of {page.total:,} sellers")
        elif seller := catalog.seller(domain):
            _print_one(seller, seller.domain, _seller_facts(seller), layout)
        else:
            alike = ", ".join(one.domain for one in catalog.sellers(domain, limit=5).rows)
            advice = f"it has {alike}" if alike else "`tollcheck sellers` lists those that it has"
            raise UserError(f"the catalog has no seller {quoted(domain)}; {advice}")


def wallet(
    address: Annotated[str, typer.Argument(help="A recipient's address, in any letter case.")],
    layout: LayoutOption = "text",
) -> None:
    """Print which sellers name an address as their recipient."""
    from tollcheck.catalog.query.catalog import Catalog

    with opened_store(must_exist=True) as (store, _):
        found = Catalog(store).wallet(address)
    if found is None:
        raise UserError(f"no listing in the catalog names the address {quoted(address)}")
    _print_one(found, found.address, _wallet_facts(found), layout)


def _print_sellers(rows: list[Seller], layout: Layout) -> None:
    if layout != "text":
        print_json((seller.to_dict() for seller in rows), layout)
        return
    if rows:
        print("Listings  Not Safe  Wallets  First seen  Seller")
    for seller in rows:
        flagged = seller.listings - seller.decisions[Decision.SAFE]
        counts = f"{seller.listings:>8,}  {flagged:>8,}  {seller.wallet_count:>7,}"
        name = f"{seller.domain} ({seller.unicode_domain})" if seller.unicode_domain else seller.domain
        print(f"{counts}  {seller.first_seen_at[:10]}  {visible(name)}")


def _print_one(record: Seller | Wallet, title: str, facts: Iterable[tuple[str, str]], layout: Layout) -> None:
    if layout != "text":
        print_json([record.to_dict()], layout)
        return
    terminal = Terminal(sys.stdout)
    terminal.line(terminal.paint(visible(title), "strong"))
    print_facts(terminal, facts)
    terminal.line()
    terminal.prose(_SHARING_NOTE)


def _seller_facts(seller: Seller) -> Iterator[tuple[str, str]]:
    yield "Written as", seller.unicode_domain or ""
    yield "Looks like", ", ".join(seller.imitates)
    yield "First seen", seller.first_seen_at
    yield (
        "Listings",
        _counted({"listed": seller.listings, "on test networks": seller.testnet_only, "delisted": seller.delisted}),
    )
    yield "Answers", _answers(seller.decisions)
    yield "Hosts", ", ".join([*seller.hosts, *_and_more(seller.host_count, len(seller.hosts))])
    yield "Networks", _networks(seller.networks)
    prices = dict.fromkeys(filter(None, (seller.lowest_usd, seller.highest_usd)))
    yield "Prices", " to ".join(map(in_dollars, prices))
    yield "Live 402s", _counted({LiveState(state).label: count for state, count in seller.live_states.items()})
    changes = f"changes: {seller.recipient_changes:,}, the last at {seller.recipient_changed_at}"
    yield "Recipients", changes if seller.recipient_changes else "no change seen"
    for use in seller.wallets:
        yield "Wallet", f"{use.address}  {_networks(use.networks)}; {_named(use.listings, use.first_seen_at)}"
        if use.other_sellers:
            others = [*use.other_sellers, *_and_more(use.other_seller_count, len(use.other_sellers))]
            yield "", f"  also named by {', '.join(others)}"
    for rest in _and_more(seller.wallet_count, len(seller.wallets)):
        yield "Wallet", rest


def _wallet_facts(found: Wallet) -> Iterator[tuple[str, str]]:
    yield "First seen", found.first_seen_at or ""
    yield "Listings", f"{found.listings:,}" if found.listings else "none names it now"
    yield "Answers", _answers(found.decisions)
    yield "Networks", _networks(found.networks)
    for seller in found.sellers:
        yield "Named by", f"{seller.domain}  {_named(seller.listings, seller.first_seen_at)}"
    for rest in _and_more(found.seller_count, len(found.sellers)):
        yield "Named by", rest


def _named(listings: int, since: str | None) -> str:
    if not listings:
        return f"no longer; first on {(since or '')[:10]}"
    return f"in {listings:,} listing{'s' * (listings != 1)}" + (f" since {since[:10]}" if since else "")


def _answers(decisions: dict[Decision, int]) -> str:
    return _counted({decision.answer: count for decision, count in decisions.items()})


def _counted(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{label}: {count:,}" for label, count in counts.items() if count)


def _networks(ids: Iterable[str]) -> str:
    return ", ".join(find_network(one).name for one in ids)


def _and_more(total: int, shown: int) -> list[str]:
    return [f"and {total - shown:,} more"] if total > shown else []
