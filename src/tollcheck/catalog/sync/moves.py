"""Tells which listing took the place of which, after a complete read: under another method or scheme."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice, product
from typing import NamedTuple

# A real place has a few methods, and a source could list thousands.
MAX_PER_PLACE = 32


class Vacancy(NamedTuple):
    """A place that listings have left. Each id comes with the round in which it left or arrived."""

    left: dict[str, int]
    arrived: dict[str, int]


def old_ids_by_new(vacancies: Iterable[Vacancy], method_of: Callable[[str], str | None]) -> dict[str, str]:
    return {new: old for vacancy in vacancies for new, old in _pairs(vacancy, method_of)}


def _pairs(vacancy: Vacancy, method_of: Callable[[str], str | None]) -> Iterator[tuple[str, str]]:
    left, arrived = (dict(islice(side.items(), MAX_PER_PLACE)) for side in vacancy)
    possible = [(new, old) for old, new in product(left, arrived) if arrived[new] >= left[old]]
    if len(possible) > 1:
        # Where GET and POST both move to https, each keeps its own history.
        methods = {one: method_of(one) for one in (*left, *arrived)}
        possible.sort(key=lambda pair: methods[pair[0]] != methods[pair[1]])
    paired: set[str] = set()
    for pair in possible:
        if paired.isdisjoint(pair):
            paired.update(pair)
            yield pair
