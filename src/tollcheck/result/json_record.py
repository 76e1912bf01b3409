"""Dataclasses whose fields are their JSON form, so that writing, reading and describing them cannot drift apart."""

from collections.abc import Callable
from enum import StrEnum
from functools import cache
from types import UnionType
from typing import Annotated, Any, ClassVar, Self, TypeGuard, Union, get_args, get_origin, get_type_hints

_Conversion = Callable[[Any], Any] | None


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
        fields = _conversions(type(self), False)  # type: ignore[arg-type]
        return {name: write(getattr(self, name)) if write else getattr(self, name) for name, write in fields}

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Self:
        """The inverse of `to_dict`. A field that was added since the values were stored takes its default."""
        fields = _conversions(cls, True)  # type: ignore[arg-type]
        return cls(**{name: read(values[name]) if read else values[name] for name, read in fields if name in values})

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
def _conversions(record: Any, reading: bool) -> list[tuple[str, _Conversion]]:
    return [(name, _conversion(hint, reading)) for name, hint in published_fields(record).items()]


def _conversion(hint: Any, reading: bool) -> _Conversion:
    """None for a value that is JSON as it stands."""
    origin = get_origin(hint)
    if origin in (tuple, list):
        container, each = origin if reading else list, _conversion(get_args(hint)[0], reading)
        return (lambda values: container(map(each, values))) if each else container
    if origin in (Union, UnionType):
        present = _conversion(get_args(hint)[0], reading)
        return (lambda value: None if value is None else present(value)) if present else None
    if is_record(hint):
        return hint.from_dict if reading else hint.to_dict
    if isinstance(hint, type) and issubclass(hint, StrEnum):
        return hint if reading else str
    return None
