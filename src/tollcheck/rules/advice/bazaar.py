"""Mistakes that keep a 402 out of the Bazaar, or part of it."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from tollcheck.listing.options import object_at
from tollcheck.listing.pointers import Place, containers_in
from tollcheck.listing.severity import Severity
from tollcheck.listing.shapes import Flaw, Listing
from tollcheck.listing.urls import site_of
from tollcheck.messages.escaping import quoted
from tollcheck.rules.advice.field_types import OBJECT, SOME_TEXT, TEXT, FieldType, one_of, wrong_fields
from tollcheck.rules.rule import PaymentRequiredRule

_QUERY_METHODS = ("GET", "HEAD", "DELETE")
_BODY_METHODS = ("POST", "PUT", "PATCH")
_HEADERS = FieldType("an object of strings", lambda value: OBJECT.holds(value) and all(map(TEXT.holds, value.values())))
_HTTP_CALL = {
    "type": one_of("http", "mcp"),
    "method": one_of(*_QUERY_METHODS, *_BODY_METHODS),
    "queryParams": OBJECT.optional,
    "pathParams": OBJECT.optional,
    "headers": _HEADERS.optional,
}
_MCP_CALL = {
    "toolName": SOME_TEXT,
    "inputSchema": FieldType("an object that is not empty", lambda value: value and OBJECT.holds(value)),
    "description": TEXT.optional,
    "transport": one_of("streamable-http", "sse").optional,
    "example": OBJECT.optional,
}

# A seller writes the schema, so it is applied only where that is sure to be quick, and no reference is followed.
_UNBOUNDED_KEYWORD = re.compile(r'"(\$ref|\$dynamicRef|\$recursiveRef|unevaluated\w+|patternProperties)"')
_MAX_BLOCK_CHARS = 16 * 1024
_MAX_PATTERNS = 32
_MAX_PATTERN_BYTES = 20_000
_MAX_PAIRS_EXPLAINED = 20_000

_LABEL = re.compile(r"[ -~]{1,32}")
_MAX_TAGS = 5
_ROUTE_TEMPLATE = re.compile(r"/[A-Za-z0-9_/:.~%-]+")
_LOCAL_OR_NUMERIC_HOST = re.compile(r"localhost(\.localdomain)?|ip6-(localhost|loopback)|[0-9.]+|\[.*")


def _invalid_block(listing: Listing) -> Iterator[Flaw]:
    if not listing.offer:
        return
    extensions = object_at(listing.offer.fields, "extensions")
    if "bazaar" in extensions:
        pointer, block = f"{listing.offer.pointer}/extensions/bazaar", object_at(extensions, "bazaar")
        flaws = [*_wrong_shape(block), *_outside_references(object_at(block, "schema"))]
        for flaw in flaws or _broken_schema(json.dumps([block["schema"], block["info"]], separators=(",", ":"))):
            yield Flaw(pointer + flaw.pointer, flaw.detail)


def _wrong_shape(block: dict[str, Any]) -> Iterator[Flaw]:
    yield from wrong_fields(block, "", {"info": OBJECT, "schema": OBJECT})
    if not isinstance(info := block.get("info"), dict):
        return
    yield from wrong_fields(info, "/info", {"input": OBJECT, "output": OBJECT.optional})
    yield from wrong_fields(object_at(info, "output"), "/info/output", {"type": TEXT.optional, "format": TEXT.optional})
    if not isinstance(call := info.get("input"), dict):
        return
    yield from wrong_fields(call, "/info/input", _MCP_CALL if call.get("type") == "mcp" else _HTTP_CALL)
    if call.get("method") in _BODY_METHODS:
        yield from wrong_fields(call, "/info/input", {"bodyType": one_of("json", "form-data", "text")})
    elif call.get("method") in _QUERY_METHODS and "bodyType" in call:
        yield Flaw("/info/input/bodyType", f"a {call['method']} has no body, so it may have no bodyType")


def _outside_references(schema: dict[str, Any]) -> Iterator[Flaw]:
    for place, node in containers_in(schema):
        for key in ("$ref", "$id") if isinstance(node, dict) else ():
            if key in node and not str(node[key]).startswith("#"):
                yield Flaw(
                    f"/schema{Place(place, key).pointer}", f'{key} is {quoted(node[key])}; it must start with "#"'
                )


@lru_cache(maxsize=256)
def _broken_schema(schema_and_info: str) -> list[Flaw]:
    text = schema_and_info
    if len(text) > _MAX_BLOCK_CHARS or text.count('"pattern') > _MAX_PATTERNS or _UNBOUNDED_KEYWORD.search(text):
        return []
    import jsonschema_rs  # Slow to import, and only a seller's own 402 needs it.

    schema, info = json.loads(text)
    part, linear = "schema", jsonschema_rs.RegexOptions(size_limit=_MAX_PATTERN_BYTES)
    try:
        validator = jsonschema_rs.validator_for(schema, validate_formats=False, offline=True, pattern_options=linear)
        part = "info"
        if not validator.is_valid(info):
            # Saying why may build an error for each pair of a part of the schema and a part of the value.
            if _parts(schema) * _parts(info) > _MAX_PAIRS_EXPLAINED:
                return [Flaw("/info", "info does not fit schema")]
            validator.validate(info)
    except jsonschema_rs.ValidationError as error:
        # These are our limits, and not the seller's mistakes: a pattern that backtracks, or an unknown dialect.
        if not isinstance(
            error.kind, jsonschema_rs.ValidationErrorKind.Format | jsonschema_rs.ValidationErrorKind.Referencing
        ):
            place = Place(None, part)
            for step in error.instance_path:
                place = Place(place, step)
            fault = "info does not fit schema" if part == "info" else "schema is not a JSON Schema"
            return [Flaw(place.pointer, f"{fault}: {error.message}")]
    except ValueError:
        pass  # Half of a surrogate pair, which the validator cannot hold.
    return []


def _parts(value: object) -> int:
    return sum(map(json.dumps(value).count, ",{["))


def _is_label(value: object) -> bool:
    return isinstance(value, str) and bool(_LABEL.fullmatch(value))


def _is_icon_url(url: object) -> bool:
    site = site_of(url) if isinstance(url, str) and len(url) <= 2048 and not re.match(r"[^/]*//[^/]*@", url) else None
    return site is not None and site.scheme in ("http", "https") and not _LOCAL_OR_NUMERIC_HOST.fullmatch(site.host)


def _is_route_template(path: object) -> bool:
    return (
        isinstance(path, str)
        and bool(_ROUTE_TEMPLATE.fullmatch(path))
        and not re.search(r"\.\.|://", unquote(unquote(path)))
    )


_SERVICE = {
    "serviceName": FieldType("1 to 32 printable ASCII characters", _is_label).optional,
    "tags": FieldType(
        "at most 5, each of 1 to 32 printable ASCII characters",
        lambda tags: isinstance(tags, list) and len(tags) <= _MAX_TAGS and all(map(_is_label, tags)),
    ).optional,
    "iconUrl": FieldType("an http(s) URL on a public host name, with no credentials", _is_icon_url).optional,
}
_TEMPLATE = {"routeTemplate": FieldType('a plain path such as "/users/:id"', _is_route_template).optional}


def _dropped_metadata(listing: Listing) -> Iterator[Flaw]:
    if listing.offer:
        root, fields = listing.offer
        yield from wrong_fields(object_at(fields, "resource"), f"{root}/resource", _SERVICE)
        block = object_at(object_at(fields, "extensions"), "bazaar")
        yield from wrong_fields(block, f"{root}/extensions/bazaar", _TEMPLATE)


INVALID_BAZAAR_BLOCK = PaymentRequiredRule(
    id="invalid-bazaar-block",
    name="Invalid bazaar block",
    phrase="a bazaar block that facilitators refuse",
    severity=Severity.INFO,
    fires_on="In a 402, an extensions.bazaar that lacks info or schema, describes the call wrongly, refers outside "
    "itself, or whose info does not fit its schema. That last is not tried on a schema that could take long, "
    "such as one over 16 KB or with a $ref.",
    risk="The payment goes through, and the facilitator leaves the endpoint out of the Bazaar without a word.",
    remedy="Build the block with the SDK's declare_discovery_extension, and give an example that fits your schema.",
    example="A 402 whose bazaar block has a schema and no info.",
    check=_invalid_block,
)

DROPPED_METADATA = PaymentRequiredRule(
    id="dropped-metadata",
    name="Metadata that the Bazaar drops",
    phrase="metadata that the Bazaar drops",
    severity=Severity.INFO,
    fires_on="In a 402, a serviceName, tags, iconUrl or routeTemplate outside what the facilitator keeps.",
    risk="The endpoint is listed without it, so it is harder to find.",
    remedy="Bring the field within the limits in the evidence.",
    example="A 402 whose serviceName has 33 characters.",
    check=_dropped_metadata,
)
