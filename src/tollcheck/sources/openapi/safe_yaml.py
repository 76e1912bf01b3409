"""Loads a stranger's YAML as the JSON that it stands for. No tag builds an object, and no address becomes a number."""

import re
from dataclasses import dataclass, field
from typing import Any

import yaml

from tollcheck.listing.parsing import MAX_DEPTH_LEVELS
from tollcheck.messages.escaping import visible
from tollcheck.sources.bounds import (
    MAX_OPENAPI_CHARS,
    MAX_YAML_ALIASES,
    MIN_CHARS_A_YAML_VALUE,
    YAML_GRACE_VALUES,
    OverLimit,
    SourceError,
)
from tollcheck.sources.openapi.operations import DoubledKeys

_NUMBER = re.compile(r"[-+]?(?:0|[1-9][0-9]{0,599})(?P<fraction>(?:\.[0-9]*)?(?:[eE][-+]?[0-9]+)?)")
_CONSTANTS: dict[str, bool | None] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_TAGS_OF_JSON = tuple(f"tag:yaml.org,2002:{name}" for name in ("int", "float", "bool", "null"))
_COMMENT = re.compile(r"(?<!\S)#[ \t]*([^\r\n]+)")


@dataclass(slots=True)
class _Collection:
    is_mapping: bool = False
    anchor: str | None = None
    size_before: int = 0
    children: list[Any] = field(default_factory=list)


def load_yaml(text: str, first_line: int, doubled: DoubledKeys) -> tuple[Any, list[str]]:
    """The document and its comments. A parser drops those, and a model that is given the file reads them."""
    builder = _Builder(text, doubled)
    try:
        documents = builder.documents()
    except yaml.MarkedYAMLError as error:
        line = first_line + (error.problem_mark.line if error.problem_mark else 0)
        raise SourceError(f"it is not valid YAML at line {line}: {visible(error.problem or '', 200)}") from None
    except (yaml.YAMLError, UnicodeError):
        raise SourceError("it is not valid YAML: it holds a control character, or bytes that are not UTF-8") from None
    if len(documents) != 1:
        raise SourceError("it holds several YAML documents; give each a file of its own")
    return documents[0], builder.comments()


class _Builder:
    """Builds values straight from the parser's events. PyYAML's own tree takes half a kilobyte for each."""

    def __init__(self, text: str, doubled: DoubledKeys) -> None:
        self._text = text
        self._doubled = doubled
        self._open = [_Collection()]
        self._anchors: dict[str | None, tuple[Any, int]] = {}
        self._size = self._aliases = 0
        self._between_scalars: list[str] = []
        self._position = 0

    def documents(self) -> list[Any]:
        parser: Any = yaml.CBaseLoader(self._text)
        values = 0
        for event in iter(parser.get_event, None):
            read_chars = event.end_mark.index
            if isinstance(event, yaml.ScalarEvent):
                self._add_scalar(event)
            elif isinstance(event, yaml.CollectionStartEvent):
                self._start(event)
            elif isinstance(event, yaml.CollectionEndEvent):
                self._end()
                continue
            elif isinstance(event, yaml.AliasEvent):
                self._add_alias(event)
            if (values := values + 1) > YAML_GRACE_VALUES + read_chars // MIN_CHARS_A_YAML_VALUE:
                limit = f"{YAML_GRACE_VALUES:,} YAML values and one more for every {MIN_CHARS_A_YAML_VALUE} characters"
                raise OverLimit(f"it has more than the limit of {limit}; convert it to JSON")
        return [document for document in self._open[0].children if document is not None]

    def comments(self) -> list[str]:
        return list(dict.fromkeys(_COMMENT.findall("\n".join([*self._between_scalars, self._text[self._position :]]))))

    def _add_scalar(self, event: Any) -> None:
        value = text = event.value
        parent = self._open[-1]
        is_key = parent.is_mapping and not len(parent.children) % 2
        if not is_key and (event.implicit[0] or event.tag in _TAGS_OF_JSON):
            if number := _NUMBER.fullmatch(text):
                value = float(text) if number["fraction"] else int(text)
            else:
                value = _CONSTANTS.get(text, text)
        parent.children.append(value)
        self._size += len(text) + 1
        if event.anchor:
            self._anchors[event.anchor] = value, len(text) + 1
        if "#" in text:
            # A Markdown heading in a description is no comment, but the line that opens a block may end in one.
            start = event.start_mark.index
            start = self._text.find("\n", start) if event.style in ("|", ">") else start
            self._between_scalars.append(self._text[self._position : start])
            self._position = event.end_mark.index

    def _start(self, event: Any) -> None:
        self._open.append(_Collection(isinstance(event, yaml.MappingStartEvent), event.anchor, self._size))
        self._size += 1
        if len(self._open) > MAX_DEPTH_LEVELS + 1:
            raise OverLimit(f"it is nested more than the limit of {MAX_DEPTH_LEVELS} levels deep")

    def _end(self) -> None:
        done = self._open.pop()
        value = self._mapping(done.children) if done.is_mapping else done.children
        self._open[-1].children.append(value)
        if done.anchor:
            self._anchors[done.anchor] = value, self._size - done.size_before

    def _mapping(self, children: list[Any]) -> dict[str, Any]:
        members = self._doubled.members(list(zip(map(str, children[::2]), children[1::2], strict=True)))
        # `<<` merges other mappings in. It stays too, so that what a key overrides is still read.
        if merged := members.get("<<"):
            for other in merged if isinstance(merged, list) else [merged]:
                members = other | members if isinstance(other, dict) else members
        return members

    def _add_alias(self, event: Any) -> None:
        """Adds up what each alias stands for: nine aliases on nine levels make a billion values."""
        if event.anchor not in self._anchors:
            raise yaml.MarkedYAMLError(
                problem="an alias has no finished anchor before it", problem_mark=event.start_mark
            )
        value, size = self._anchors[event.anchor]
        self._open[-1].children.append(value)
        self._size += size
        self._aliases += 1
        if self._aliases > MAX_YAML_ALIASES or self._size > min(MAX_OPENAPI_CHARS, 10 * len(self._text) + (1 << 20)):
            raise OverLimit(f"it has more than {MAX_YAML_ALIASES:,} aliases, or they make it over ten times as large")
