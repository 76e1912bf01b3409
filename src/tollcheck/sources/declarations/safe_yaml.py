"""Loads a stranger's YAML. Every scalar stays text, so no tag builds an object and no address becomes a number."""

from typing import Any

import yaml

from tollcheck.listing.parsing import MAX_DEPTH_LEVELS
from tollcheck.messages.escaping import visible
from tollcheck.sources.bounds import MAX_OPENAPI_CHARS, MAX_YAML_ALIASES, OverLimit, SourceError
from tollcheck.sources.declarations.openapi import DoubledKeys


def load_yaml(text: str, first_line: int, doubled: DoubledKeys) -> Any:
    class Loader(yaml.CBaseLoader):
        def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
            pairs = [(str(key), value) for key, value in self.construct_pairs(node, deep)]
            members = doubled.members(pairs)
            # `<<` merges other mappings in. It stays too, so that what a key overrides is still read.
            merged = members.get("<<")
            for other in merged if isinstance(merged, list) else [merged]:
                members = other | members if isinstance(other, dict) else members
            return members

    try:
        _refuse_what_would_explode(text)
        return yaml.load(text, Loader)
    except yaml.MarkedYAMLError as error:
        line = first_line + (error.problem_mark.line if error.problem_mark else 0)
        raise SourceError(f"it is not valid YAML at line {line}: {visible(error.problem or '', 200)}") from None
    except (yaml.YAMLError, UnicodeError, RecursionError):
        raise SourceError("it is not valid YAML: it holds a control character, or bytes that are not UTF-8") from None


def _refuse_what_would_explode(text: str) -> None:
    """Adds up what each alias stands for before anything is built: nine aliases on nine levels make a billion."""
    sizes: dict[str | None, int] = {}
    open_nodes: list[tuple[str | None, int]] = []
    size = aliases = 0
    for event in yaml.parse(text, yaml.CBaseLoader):
        if isinstance(event, yaml.AliasEvent):
            size, aliases = size + sizes.get(event.anchor, 0), aliases + 1
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = len(event.value) + 1
            size += sizes[event.anchor]
        elif isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, size))
            size += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, size_before = open_nodes.pop()
            sizes[anchor] = size - size_before
        if len(open_nodes) > MAX_DEPTH_LEVELS:
            raise OverLimit(f"it is nested more than the limit of {MAX_DEPTH_LEVELS} levels deep")
        if aliases > MAX_YAML_ALIASES or size > min(MAX_OPENAPI_CHARS, 10 * len(text) + (1 << 20)):
            raise OverLimit(f"it has more than {MAX_YAML_ALIASES:,} aliases, or they make it over ten times as large")
