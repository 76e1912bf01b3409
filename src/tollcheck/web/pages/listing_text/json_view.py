"""A whole listing as indented JSON."""

import json
import re
from typing import Any

_MAX_JSON_CHARS = 20_000
_STRING = re.compile(r'("(?:[^"\\]|\\.)*"?)')


def json_lines(item: Any) -> list[list[str]]:
    """Each line in parts, with every string a part of its own, so that each can run its own way."""
    return [list(filter(None, _STRING.split(line))) for line in _start_of(item).split("\n")]


def _start_of(item: Any) -> str:
    """Indenting all of a deep item would make it a hundred times larger."""
    text = ""
    for chunk in json.JSONEncoder(indent=2, ensure_ascii=False).iterencode(item):
        text += chunk
        if len(text) > _MAX_JSON_CHARS:
            return f"{text[:_MAX_JSON_CHARS]}\n(cut after {_MAX_JSON_CHARS:,} characters)"
    return text
