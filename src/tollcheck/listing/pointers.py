"""JSON Pointers (RFC 6901) into an item."""

from collections import deque
from collections.abc import Iterable, Iterator, Set
from typing import Any, NamedTuple

_CONTAINERS = (dict, list)


class Place(NamedTuple):
    """A place in an item, linked to its parent. Spelling out every pointer would be quadratic under a long key."""

    parent: "Place | None"
    step: str | int

    @property
    def pointer(self) -> str:
        steps = []
        place: Place | None = self
        while place:
            steps.append("/" + str(place.step).replace("~", "~0").replace("/", "~1"))
            place = place.parent
        return "".join(reversed(steps))


class Spot(NamedTuple):
    """Where a string stands: as the value at a place, as its key, or as the whole item."""

    place: Place | None
    is_key: bool


def containers_in(item: Any) -> Iterator[tuple[Place | None, Any]]:
    """Every object and array that is not empty, parents first."""
    pending: deque[tuple[Place | None, Any]] = deque([(None, item)] if isinstance(item, _CONTAINERS) else [])
    while pending:
        place, node = pending.popleft()
        yield place, node
        pending += [
            (Place(place, step), child) for step, child in _children(node) if child and isinstance(child, _CONTAINERS)
        ]


def spots_of(item: Any, wanted: Set[str]) -> dict[str, list[Spot]]:
    """Where each of these strings stands, the shallowest places first."""
    spots: dict[str, list[Spot]] = {item: [Spot(None, False)]} if isinstance(item, str) and item in wanted else {}
    for parent, node in containers_in(item) if wanted else ():
        for step, child in _children(node):
            if isinstance(step, str) and step in wanted:
                spots.setdefault(step, []).append(Spot(Place(parent, step), True))
            if isinstance(child, str) and child in wanted:
                spots.setdefault(child, []).append(Spot(Place(parent, step), False))
    return spots


def without(item: Any, pointers: Iterable[str]) -> Any:
    """The item with null at each pointer. Only the containers on the way there are copied."""
    return _without(item, [split(pointer) for pointer in pointers])


def _without(node: Any, paths: list[list[str]]) -> Any:
    if not paths or [] in paths:
        return None if paths else node
    rests: dict[str | int, list[list[str]]] = {}
    for step, *rest in paths:
        rests.setdefault(int(step) if isinstance(node, list) else step, []).append(rest)
    copy = node.copy()
    for key, deeper in rests.items():
        copy[key] = _without(node[key], deeper)
    return copy


def _children(node: Any) -> Iterable[tuple[str | int, Any]]:
    return node.items() if isinstance(node, dict) else enumerate(node)


def split(pointer: str) -> list[str]:
    return [step.replace("~1", "/").replace("~0", "~") for step in pointer.split("/")[1:]]


def resolve(item: Any, pointer: str) -> Any:
    """The value at a pointer. Raises LookupError where there is none."""
    for step in split(pointer):
        if isinstance(item, list) and step.isdecimal():
            item = item[int(step)]
        elif isinstance(item, dict):
            item = item[step]
        else:
            raise LookupError(pointer)
    return item
