"""An OpenAPI file in JSON."""

import json
import re
from collections.abc import Iterator

from tollcheck.listing.reader import syntax_problem
from tollcheck.listing.shapes import RawItem
from tollcheck.sources.bounds import MAX_OPENAPI_CHARS, OPENAPI_TOO_BIG, OverLimit, SourceError
from tollcheck.sources.cursor import MalformedValue, Value
from tollcheck.sources.declarations.openapi import DoubledKeys, is_openapi, operation_items
from tollcheck.sources.form import Stream
from tollcheck.sources.forms import page

_VERSION = re.compile(r'"(?:openapi|swagger)"\s*:\s*"[23]')
_OPENS_WITH_VERSION = re.compile(rf"\{{\s*{_VERSION.pattern}")


def opens(stream: Stream) -> bool:
    if stream.head[0] != "{":
        return False
    if stream.json_object is None and not page.opens(stream) and stream.cursor.find(_VERSION, MAX_OPENAPI_CHARS):
        found = stream.cursor.value_ahead(MAX_OPENAPI_CHARS)
        if isinstance(found, MalformedValue) or (found and is_openapi(found.parsed)):
            stream.json_object = found
    found = stream.json_object
    return is_openapi(found.parsed) if isinstance(found, Value) else bool(_OPENS_WITH_VERSION.match(stream.head))


def items(stream: Stream) -> Iterator[RawItem]:
    cursor, line, found = stream.cursor, stream.cursor.line, stream.json_object
    if found is None:
        raise OverLimit(OPENAPI_TOO_BIG)
    if isinstance(found, MalformedValue):
        raise cursor.cut_off() if found.cut_off else SourceError(syntax_problem(found.error, line))
    cursor.advance(len(found.text))
    doubled = DoubledKeys()
    try:
        document = json.loads(found.text, object_pairs_hook=doubled.members)
    except (ValueError, RecursionError):
        raise SourceError("it holds a number that is too long, or is nested too deeply") from None
    yield from operation_items(document, found.text, line, doubled, stream)
