"""Holds an object's fields to the types that the official SDKs' parsers ask for."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from tollcheck.listing.shapes import Flaw
from tollcheck.messages.escaping import quoted


class FieldType(NamedTuple):
    words: str
    holds: Callable[[Any], object]
    is_optional: bool = False

    @property
    def optional(self) -> "FieldType":
        return self._replace(is_optional=True)


def one_of(*values: object) -> FieldType:
    return FieldType(
        " or ".join(map(quoted, values)),
        lambda value: value in values and isinstance(value, bool) == isinstance(values[0], bool),
    )


TEXT = FieldType("a string", lambda value: isinstance(value, str))
SOME_TEXT = FieldType("a string that is not empty", lambda value: value and isinstance(value, str))
OBJECT = FieldType("an object", lambda value: isinstance(value, dict))
WHOLE_NUMBER = FieldType("a whole number", lambda value: type(value) in (int, float) and value % 1 == 0)


def wrong_fields(node: dict[str, Any], pointer: str, types: dict[str, FieldType], prefix: str = "") -> Iterator[Flaw]:
    for key, wanted in types.items():
        value = node.get(key)
        if not wanted.holds(value) and not (value is None and wanted.is_optional):
            place, stated = (f"{pointer}/{key}", quoted(value)) if key in node else (pointer, "missing")
            yield Flaw(place, f"{prefix}{key} is {stated}; it must be {wanted.words}")
