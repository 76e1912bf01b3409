"""A share with its uncertainty."""

from collections.abc import Sequence
from math import sqrt

_Z_95 = 1.959964


def wilson_interval(hits: int, total: int) -> tuple[float, float]:
    centre = (hits + _Z_95**2 / 2) / (total + _Z_95**2)
    reach = _Z_95 * sqrt(hits * (total - hits) / total + _Z_95**2 / 4) / (total + _Z_95**2)
    return max(centre - reach, 0), min(centre + reach, 1)


def describe(flags: Sequence[bool], *, with_total: bool = False) -> str:
    hits, total = sum(flags), len(flags)
    digits = 2 if total > 1000 and hits < total / 20 else 1
    low, high = wilson_interval(hits, total)
    count = f"{hits} of {total}" if with_total else f"{hits:,}"
    return f"{count}, {hits / total:.{digits}%} ({100 * low:.{digits}f}-{100 * high:.{digits}f})"
