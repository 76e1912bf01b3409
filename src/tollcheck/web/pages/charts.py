"""The overview's charts. Each is a table with a bar in every row, so a screen reader gets the same numbers."""

from bisect import bisect_left
from collections import Counter
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from tollcheck.catalog.records import Overview
from tollcheck.live_state import LiveState
from tollcheck.result import Decision
from tollcheck.rules.registry import RULES
from tollcheck.web.pages.display import is_known_network, network_name
from tollcheck.web.site import Site

_NETWORKS_SHOWN = 10
_PRICE_CEILINGS_USD = tuple(map(Decimal, ("0.001", "0.01", "0.10", "1", "10")))
_LEAST_BAR_PERCENT = 1


class Bar(NamedTuple):
    label: str
    listings: int
    link: str | None = None
    tone: str = ""


class Chart(NamedTuple):
    title: str
    subject: str
    note: str
    bars: list[Bar]

    def percent(self, bar: Bar) -> float:
        """Of the longest bar. One listing among thousands still shows."""
        longest = max(other.listings for other in self.bars)
        return max(_LEAST_BAR_PERCENT, round(100 * bar.listings / longest, 1)) if bar.listings else 0


def charts_of(site: Site, overview: Overview) -> list[Chart]:
    charts = [_answers(site, overview), _findings(site, overview), _networks(site, overview), _prices(overview)]
    return [*charts, _live_states(overview)] if overview.live_states else charts


def _answers(site: Site, overview: Overview) -> Chart:
    bars = [
        Bar(decision.answer, overview.decisions[decision], site.link("/", surface="x402", decision=decision), decision)
        for decision in Decision
    ]
    return Chart("Answers", "Answer", "Each listing has one.", bars)


def _findings(site: Site, overview: Overview) -> Chart:
    bars = [
        Bar(rule.name, count, f"{site.link('/docs/x402')}#{rule.id}", rule.severity)
        if (rule := RULES.get(rule_id))
        else Bar(rule_id, count)
        for rule_id, count in overview.rules.items()
    ]
    return Chart("Findings", "Rule", "Listings that each rule fires on.", bars)


def _networks(site: Site, overview: Overview) -> Chart:
    commonest = list(overview.networks.items())[:_NETWORKS_SHOWN]
    # An unknown network's id is listing text, which may not fit in an address.
    bars = [
        Bar(network_name(name), count, site.link("/", surface="x402", network=name) if is_known_network(name) else None)
        for name, count in commonest
    ]
    note = "A listing counts for each network that it names."
    if len(overview.networks) > len(commonest):
        note += f" These are the {len(commonest)} commonest of {len(overview.networks):,}."
    return Chart("Networks", "Network", note, bars)


def _prices(overview: Overview) -> Chart:
    bands: Counter[int] = Counter()
    for price, count in overview.prices.items():
        if price is not None:
            bands[bisect_left(_PRICE_CEILINGS_USD, price)] += count
    between = (f"Over ${floor} to ${ceiling}" for floor, ceiling in pairwise(_PRICE_CEILINGS_USD))
    labels = [f"$0 to ${_PRICE_CEILINGS_USD[0]}", *between, f"Over ${_PRICE_CEILINGS_USD[-1]}"]
    bars = [Bar(label, bands[band]) for band, label in enumerate(labels)]
    bars.append(Bar("Not converted", overview.prices.get(None, 0), tone="info"))
    return Chart("Prices", "Price", "The cheapest option of each listing.", bars)


def _live_states(overview: Overview) -> Chart:
    bars = [Bar(LiveState(state).label, count) for state, count in overview.live_states.items()]
    return Chart("Live 402s", "State", "What the endpoints themselves answered.", bars)
