"""Dataclasses whose fields are their JSON form, so that writing, reading and describing them cannot drift apart."""

from enum import StrEnum
from functools import cache
from typing import Annotated, Any, ClassVar, Self, TypeGuard, get_type_hints

import msgspec


class Note:
    """What the API's schema says of a field, in the keywords of JSON Schema."""

    def __init__(self, description: str | None = None, **keywords: Any) -> None:
        self._keywords = keywords | ({"description": description} if description else {})

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> Any:
        return handler(schema) | self._keywords


Time = Annotated[str, Note(format="date-time")]
LISTING_TEXT = Note("Listing text.")


class JsonRecord:
    __slots__ = ()
    _unpublished: ClassVar[tuple[str, ...]] = ()

    def to_dict(self) -> dict[str, Any]:
        return {name: _as_json(getattr(self, name)) for name in _published_names(type(self))}  # type: ignore[arg-type]

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Self:
        """The inverse of `to_dict`. A field that was added since the values were stored takes its default."""
        return msgspec.convert(values, cls)

    @classmethod
    def __get_pydantic_core_schema__(cls, _: Any, handler: Any) -> Any:
        """pydantic describes a record by its published fields. Only the server imports it."""
        return handler.generate_schema(_typed_dict(cls))  # type: ignore[arg-type]


def published_fields(record: Any, *, with_notes: bool = False) -> dict[str, Any]:
    """Their types, by name."""
    hints = get_type_hints(record, include_extras=with_notes)
    return {name: hint for name, hint in hints.items() if name not in ("_unpublished", *record._unpublished)}


@cache
def _typed_dict(record: Any) -> Any:
    from typing_extensions import TypedDict  # pydantic refuses Python 3.11's own.

    return TypedDict(record.__name__, published_fields(record, with_notes=True))  # type: ignore[operator]


def is_record(hint: Any) -> TypeGuard[type[JsonRecord]]:
    return isinstance(hint, type) and issubclass(hint, JsonRecord)


@cache
def _published_names(record: Any) -> list[str]:
    return list(published_fields(record))


def _as_json(value: object) -> object:
    if isinstance(value, (tuple, list)):
        return list(map(_as_json, value))
    if isinstance(value, JsonRecord):
        return value.to_dict()
    return str(value) if isinstance(value, StrEnum) else value
