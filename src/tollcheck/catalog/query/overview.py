"""Adds up one surface's rows."""

from collections import Counter
from decimal import Decimal

from tollcheck.catalog.facets import Facets
from tollcheck.catalog.records import Overview, SeverityFilter
from tollcheck.result import Decision


def overview_of(read: list[tuple[Facets, int]], *, with_testnets: bool = False) -> Overview:
    """`read` is each kind of row that is not delisted, with its count."""
    shown = [(row, count) for row, count in read if with_testnets or not row.testnet_only]
    decisions = Counter(dict.fromkeys(Decision, 0))
    severities = Counter(dict.fromkeys(SeverityFilter, 0))
    rules, networks, live_states = Counter[str](), Counter[str](), Counter[str]()
    prices = Counter[Decimal | None]()
    for row, count in shown:
        decisions[row.decision] += count
        prices[row.price_usd] += count
        for severity in row.severities:
            severities[severity] += count
        for rule in row.rules:
            rules[rule] += count
        for network in row.networks:
            networks[network] += count
        if row.live_state:
            live_states[row.live_state] += count
    total = sum(count for _, count in read)
    return Overview(
        read=total,
        testnet_only=sum(count for row, count in read if row.testnet_only),
        decisions=dict(decisions),
        severities=dict(severities),
        rules=_commonest_first(rules),
        networks=_commonest_first(networks),
        prices=dict(prices),
        live_states=_commonest_first(live_states),
    )


def _commonest_first(counts: Counter[str]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])))
