"""An OpenAPI file in YAML."""

import re
from collections.abc import Iterator

from tollcheck.listing.shapes import RawItem
from tollcheck.sources.bounds import MAX_OPENAPI_CHARS, OPENAPI_TOO_BIG, OverLimit, SourceError
from tollcheck.sources.declarations.openapi import DoubledKeys, is_openapi, operation_items
from tollcheck.sources.form import Stream

_YAML_START = re.compile(r"""---|%YAML|#|["']?[\w-]+["']?[ \t]*:""")
_VERSION = re.compile(r"""^["']?(?:openapi|swagger)["']?[ \t]*:""", re.MULTILINE)


def opens(stream: Stream) -> bool:
    may_be_yaml = stream.is_at_start and _YAML_START.match(stream.head)
    return bool(may_be_yaml) and stream.cursor.find(_VERSION, MAX_OPENAPI_CHARS) is not None


def items(stream: Stream) -> Iterator[RawItem]:
    from tollcheck.sources.declarations.safe_yaml import load_yaml  # Checking JSON should not pay for a YAML parser.

    cursor, line, text = stream.cursor, stream.cursor.line, stream.cursor.ahead(MAX_OPENAPI_CHARS + 1)
    if len(text) > MAX_OPENAPI_CHARS:
        raise OverLimit(OPENAPI_TOO_BIG)
    if cursor.failure:
        raise cursor.failure
    cursor.advance(len(text))
    doubled = DoubledKeys()
    document, comments = load_yaml(text, line, doubled)
    if not is_openapi(document):
        raise SourceError("it is YAML, but no OpenAPI file: it has no paths")
    if comments:
        document["(comments)"] = [document.get("(comments)"), *comments]
    yield from operation_items(document, text, line, doubled, stream)
