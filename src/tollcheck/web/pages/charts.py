"""Charts. One of bars is a table with a bar in every row, so a screen reader gets the same numbers."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from tollcheck.catalog.records import Overview
from tollcheck.catalog.seller_records import Seller
from tollcheck.chains.networks import find_network
from tollcheck.result import Decision
from tollcheck.result.live_state import LiveState
from tollcheck.rules.registry import RULES
from tollcheck.web.pages.display import counted, fits_a_link, network_name, rule_name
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
    when_empty: str = "None."

    def percent(self, bar: Bar) -> float:
        return percent_of(bar.listings, max(other.listings for other in self.bars))


@dataclass(frozen=True, slots=True)
class RowCharts:
    """The charts of some x402 rows. Each bar leads to the rows that it counts."""

    site: Site
    overview: Overview
    scope: Mapping[str, Any]
    """The filters that find those rows."""

    def answers(self) -> Chart:
        bars = [Bar(one.answer, self.overview.decisions[one], self._rows(decision=one), one) for one in Decision]
        return Chart("Answers", "Answer", "Each listing has one.", bars)

    def findings(self) -> Chart:
        bars = [
            Bar(rule_name(rule), count, self._rows(rule=rule), RULES[rule].severity if rule in RULES else "")
            for rule, count in self.overview.rules.items()
        ]
        return Chart("Findings", "Rule", "Listings that each rule fires on.", bars)

    def networks(self) -> Chart:
        networks = {name: count for name, count in self.overview.networks.items() if find_network(name).kind != "test"}
        bars = [
            Bar(network_name(name), count, self._rows(network=name) if fits_a_link(name) else None)
            for name, count in list(networks.items())[:_NETWORKS_SHOWN]
        ]
        note = f"A listing counts for each network that it names.{_commonest_note(bars, len(networks))}"
        return Chart("Networks", "Network", note, bars)

    def prices(self) -> Chart:
        counts: Counter[int] = Counter()
        for price, count in self.overview.prices.items():
            if price is not None:
                counts[bisect_left(_PRICE_CEILINGS_USD, price)] += count
        bars = [
            Bar(_band_label(floor, ceiling), counts[band], self._rows(price_above_usd=floor, max_price_usd=ceiling))
            for band, (floor, ceiling) in enumerate(pairwise([None, *_PRICE_CEILINGS_USD, None]))
        ]
        if unpriced := self.overview.prices.get(None):
            bars.append(Bar("Not converted", unpriced, self._rows(unpriced="true"), "info"))
        return Chart("Prices", "Price", "The cheapest option of each listing.", bars)

    def live_states(self) -> Chart:
        bars = [
            Bar(LiveState(state).label, count, self._rows(live_state=state))
            for state, count in self.overview.live_states.items()
        ]
        return Chart("Live 402s", "State", "How the endpoints answered the weekly run.", bars, "None has been asked.")

    def _rows(self, **filters: object) -> str:
        chosen = {name: value for name, value in filters.items() if value is not None}
        return self.site.link("/", surface="x402", **self.scope, **chosen)


def hosts_chart(seller: Seller) -> Chart:
    bars = [Bar(host, count) for host, count in seller.hosts.items()]
    return Chart("Hosts", "Host", f"Where its listings are.{_commonest_note(bars, seller.host_count)}", bars)


def percent_of(part: int, whole: int) -> float:
    """One listing among thousands still shows."""
    return max(_LEAST_BAR_PERCENT, round(100 * part / whole, 1)) if part else 0


def split_bar(decisions: Mapping[Decision, int]) -> Iterator[tuple[Decision, float, float]]:
    """Each answer's start and width, in percent. The worst is laid first, from the right, so none is squeezed out."""
    end, total = 100.0, sum(decisions.values())
    for decision in reversed(Decision):
        if width := min(end, percent_of(decisions[decision], total)):
            end = round(end - width, 1)
            yield decision, end, width


def _band_label(floor: Decimal | None, ceiling: Decimal | None) -> str:
    start = "$0" if floor is None else f"Over ${floor}"
    return start if ceiling is None else f"{start} to ${ceiling}"


def _commonest_note(shown: list[Bar], total: int) -> str:
    return f" These are the {len(shown)} commonest of {total:,}." if total > len(shown) else ""


class Growth(NamedTuple):
    """A seller's listings over time, as a line of steps."""

    line: str
    """An SVG path in a square of 100."""
    description: str


def growth_of(arrivals: Mapping[str, int], today: date) -> Growth | None:
    """`arrivals` counts listings by their first day. One such day makes no line worth drawing."""
    days = sorted(arrivals)
    if len(days) < 2:
        return None
    dates = list(map(date.fromisoformat, days))
    totals = list(accumulate(arrivals[day] for day in days))
    span_days = (max(today, dates[-1]) - dates[0]).days + 1
    steps = (
        f"H{100 * (day - dates[0]).days / span_days:.1f}V{100 - 100 * total / totals[-1]:.1f}"
        for day, total in zip(dates, totals, strict=True)
    )
    description = f"From {counted(totals[0], 'listing')} to {totals[-1]:,}, added on {counted(len(days), 'day')}."
    return Growth(f"M0 100{''.join(steps)}H100", description)
