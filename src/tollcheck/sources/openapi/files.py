"""Takes an OpenAPI file, in JSON or YAML, off the cursor."""

import json
import re

from tollcheck.sources.bounds import MAX_OPENAPI_CHARS, OverLimit, SourceError
from tollcheck.sources.cursor import Cursor, MalformedValue, Value
from tollcheck.sources.openapi.operations import DoubledKeys, OpenApiFile, is_openapi

_JSON_VERSION = re.compile(r'"(?:openapi|swagger)"\s*:\s*"[23]')
_OPENS_WITH_VERSION = re.compile(rf"\{{\s*{_JSON_VERSION.pattern}")
_YAML_START = re.compile(r"""---|%YAML|#|["']?[\w-]+["']?[ \t]*:""")
_YAML_VERSION = re.compile(r"""^["']?(?:openapi|swagger)["']?[ \t]*:""", re.MULTILINE)
_TOO_BIG = "it is an OpenAPI file that is nested too deeply, or larger than the limit of 32 MiB"


def large_json_ahead(cursor: Cursor) -> Value | MalformedValue | None:
    """An OpenAPI file may be larger than any other object that is parsed whole."""
    found = cursor.value_ahead(MAX_OPENAPI_CHARS) if cursor.find(_JSON_VERSION, MAX_OPENAPI_CHARS) else None
    return None if isinstance(found, Value) and not is_openapi(found.parsed) else found


def is_in_json(head: str, found: Value | MalformedValue | None) -> bool:
    return is_openapi(found.parsed) if isinstance(found, Value) else bool(_OPENS_WITH_VERSION.match(head))


def is_in_yaml(head: str, cursor: Cursor) -> bool:
    return bool(_YAML_START.match(head)) and cursor.find(_YAML_VERSION, MAX_OPENAPI_CHARS) is not None


def take_json(cursor: Cursor, found: Value | MalformedValue | None) -> OpenApiFile:
    if found is None:
        raise OverLimit(_TOO_BIG)
    if isinstance(found, MalformedValue):
        raise cursor.fault_in(found)
    line, doubled = cursor.line, DoubledKeys()
    cursor.advance(len(found.text))
    try:
        document = json.loads(found.text, object_pairs_hook=doubled.members)
    except (ValueError, RecursionError):
        raise SourceError("it holds a number that is too long, or is nested too deeply") from None
    return OpenApiFile(document, found.text, line, doubled.problem)


def take_yaml(cursor: Cursor) -> OpenApiFile:
    from tollcheck.sources.openapi.safe_yaml import load_yaml  # Checking JSON should not pay for a YAML parser.

    line, doubled, text = cursor.line, DoubledKeys(), cursor.ahead(MAX_OPENAPI_CHARS + 1)
    if len(text) > MAX_OPENAPI_CHARS:
        raise OverLimit(_TOO_BIG)
    if cursor.failure:
        raise cursor.failure
    cursor.advance(len(text))
    document, comments = load_yaml(text, line, doubled)
    if not is_openapi(document):
        raise SourceError("it is YAML, but no OpenAPI file: it has no paths")
    if comments:
        document["(comments)"] = [document.get("(comments)"), *comments]
    return OpenApiFile(document, text, line, doubled.problem)
