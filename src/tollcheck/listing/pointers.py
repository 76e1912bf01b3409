"""JSON Pointers (RFC 6901) into an item."""

from collections.abc import Iterator
from typing import Any, NamedTuple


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


def children(node: Any) -> Iterator[tuple[str | int, Any]]:
    if isinstance(node, dict):
        return iter(node.items())
    return enumerate(node) if isinstance(node, list) else iter(())


def walk(item: Any) -> Iterator[tuple[Place, Any]]:
    """Every value below the root, in the order of the text."""
    stack: list[tuple[Place | None, Iterator[tuple[str | int, Any]]]] = [(None, children(item))]
    while stack:
        parent, siblings = stack[-1]
        for step, value in siblings:
            place = Place(parent, step)
            yield place, value
            if value and isinstance(value, dict | list):
                stack.append((place, children(value)))
                break
        else:
            stack.pop()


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
