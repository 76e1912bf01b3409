"""Makes an item of each paid operation of an OpenAPI file."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from tollcheck.listing.options import object_at, text_at
from tollcheck.listing.shapes import RawItem, SideText
from tollcheck.listing.stated_recipients import KEYS_THAT_STATE_RECIPIENTS
from tollcheck.messages.escaping import quoted
from tollcheck.sources.bounds import MAX_COPIED_CHARS, OverLimit, SourceError
from tollcheck.sources.manifest import absolute_url
from tollcheck.sources.openapi.excerpts import compact, excerpt
from tollcheck.sources.openapi.references import References

_METHODS = ("get", "head", "post", "put", "patch", "delete", "options", "trace")
_SERVER_VARIABLE = re.compile(r"\{([^{}]*)\}")


class DoubledKeys:
    """Parsers disagree on which of two values counts, so a file that has such a key was not read in full."""

    def __init__(self) -> None:
        self.problem: str | None = None

    def members(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        members = dict(pairs)
        if len(members) < len(pairs):
            for key, value in pairs:
                if value != members[key]:
                    self.problem = f"the file gives the key {quoted(key)} twice with different values"
        return members


class OpenApiFile(NamedTuple):
    document: dict[str, Any]
    text: str
    first_line: int
    problem: str | None


class _Operation(NamedTuple):
    method: str
    path: str
    fields: dict[str, Any]
    path_fields: dict[str, Any]
    """What the operations of one path share."""


def is_openapi(value: object) -> bool:
    has_version = isinstance(value, dict) and ("openapi" in value or "swagger" in value)
    return has_version and isinstance(value.get("paths"), dict)  # type: ignore[attr-defined]


def is_marked_as_paid(operation: dict[str, Any]) -> bool:
    return "x-payment-info" in operation or "402" in object_at(operation, "responses")


def operation_items(file: OpenApiFile, source_url: str | None, *, every_operation: bool) -> Iterator[RawItem]:
    try:
        yield from _items(file, source_url, every_operation)
    except RecursionError:
        raise OverLimit("it is nested too deeply") from None


def _items(file: OpenApiFile, source_url: str | None, every_operation: bool) -> Iterator[RawItem]:
    document, references = file.document, References(file.document)
    operations = [one for one in _operations(document, references) if every_operation or is_marked_as_paid(one.fields)]
    if not operations and not every_operation:
        raise SourceError("no operation in it has x-payment-info or a 402 response; try `tollcheck check --site URL`")

    lines = _lines_of_paths(document, file.text, file.first_line)
    texts = [references.counted(compact(_as_row(operation, document))) for operation in operations]
    reached = references.reached_by(texts)
    beside = (SideText("document", _rest_of_file(document, operations, references), problem=file.problem),)
    for operation, text, targets in zip(operations, texts, reached, strict=True):
        if targets:
            members = ",".join(f"{compact(reference)}:{target}" for reference, target in targets.items())
            text = f'{text[:-1]},"(references)":{{{members}}}}}'
        url = absolute_url(_server(operation, document).rstrip("/") + operation.path, None, source_url)
        line = lines[operation.path]
        yield RawItem(text, line=line, surface="x402", beside=beside, kind="route", url=url, method=operation.method)


def _operations(document: dict[str, Any], references: References) -> Iterator[_Operation]:
    for path in document["paths"]:
        given = object_at(document["paths"], path)
        shared = references.target(given.get("$ref"))
        fields = shared | given if isinstance(shared, dict) else given
        path_fields = {key: value for key, value in fields.items() if key not in _METHODS}
        for method in fields:
            if method in _METHODS and isinstance(fields[method], dict):
                yield _Operation(method.upper(), path, fields[method], path_fields)


def _as_row(operation: _Operation, document: dict[str, Any]) -> dict[str, Any]:
    row = dict(operation.fields)
    if operation.path_fields:
        row["(path)"] = [operation.path_fields, row["(path)"]] if "(path)" in row else operation.path_fields
    for holder in (object_at(row, "x-payment-info"), document if is_marked_as_paid(row) else {}):
        if isinstance(holder.get("accepts"), list):
            row.setdefault("accepts", holder["accepts"])
    return row


def _rest_of_file(document: dict[str, Any], rows: list[_Operation], references: References) -> str:
    """The file's own text, with its other operations and unused components. It counts for every row."""
    own = {key: value for key, value in document.items() if key not in ("paths", "components", "definitions")}
    given = {(row.path, row.method.lower()) for row in rows}
    paths_with_rows = {row.path for row in rows}
    rest: list[tuple[str, Any]] = []
    for path, fields in document["paths"].items():
        if path not in paths_with_rows:
            rest.append((path, fields))
        else:
            rest += ((f"{key} {path}", fields[key]) for key in fields if key in _METHODS and (path, key) not in given)
    groups = {f"#/components/{name}": group for name, group in object_at(document, "components").items()}
    for pointer, group in (groups | {"#/definitions": document.get("definitions", {})}).items():
        parts = (
            [(f"{pointer}/{name}", group[name]) for name in group] if isinstance(group, dict) else [(pointer, group)]
        )
        rest += (part for part in parts if part[0] not in references.targets)
    whole = {"(elsewhere)": dict(rest), **own} if rest else own
    if len(text := compact(whole)) * len(rows) <= MAX_COPIED_CHARS:
        return text
    return compact(excerpt(whole) | {key: own[key] for key in KEYS_THAT_STATE_RECIPIENTS if key in own})


def _server(operation: _Operation, document: dict[str, Any]) -> str:
    for holder in (operation.fields, operation.path_fields, document):
        servers = holder.get("servers")
        if isinstance(servers, list) and servers and isinstance(servers[0], dict):
            variables = object_at(servers[0], "variables")
            pieces = _SERVER_VARIABLE.split(text_at(servers[0], "url") or "")
            pieces[1::2] = [text_at(object_at(variables, name), "default") or name for name in pieces[1::2]]
            return "".join(pieces)
    schemes, host = document.get("schemes"), text_at(document, "host")
    origin = f"{'http' if schemes == ['http'] else 'https'}://{host}" if host else ""
    return origin + (text_at(document, "basePath") or "")


def _lines_of_paths(document: dict[str, Any], text: str, line: int) -> dict[str, int]:
    """Paths come in the order of the text. One that is spelled with escapes keeps the line of the one before."""
    lines, position, is_lost = {}, 0, False
    for path in document["paths"]:
        found = -1 if is_lost else text.find(path, max(position, text.find("paths") if not position else 0))
        is_lost = found < 0
        if not is_lost:
            line, position = line + text.count("\n", position, found), found + 1
        lines[path] = line
    return lines
