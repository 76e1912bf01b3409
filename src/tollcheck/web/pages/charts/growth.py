"""A seller's listings over time, as a line of steps."""

from collections.abc import Mapping
from datetime import date
from itertools import accumulate
from typing import NamedTuple

from tollcheck.web.pages.display import counted


class Growth(NamedTuple):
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
