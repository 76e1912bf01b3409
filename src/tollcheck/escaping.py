"""Makes hostile text fit to show: nothing in it stays invisible, and nothing acts on a terminal or a log."""

import json
import re

# Printable by Unicode's categories, yet they draw nothing: fillers, the blank Braille cell and variation selectors.
_BLANK = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]")
_NOT_PLAIN_ASCII = re.compile("[^ -~]")
_SHORT_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}
_MAX_QUOTED_CHARS = 120


def visible(text: str, max_chars: int | None = None) -> str:
    """One line in which each control or invisible character is spelled out, as in `<U+200B>`."""
    if max_chars is not None and len(text) > max_chars:
        text = text[: max_chars - 1] + "…"
    if text.isascii() and text.isprintable():
        return text
    return _NOT_PLAIN_ASCII.sub(_spell, text)


def quoted(value: object) -> str:
    """A short mention of any JSON value, for a message."""
    if isinstance(value, str):
        return f'"{visible(value, _MAX_QUOTED_CHARS)}"'
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "an array"
    return visible(json.dumps(value), _MAX_QUOTED_CHARS)


def _spell(found: re.Match[str]) -> str:
    character = found[0]
    if character.isprintable() and not _BLANK.match(character):
        return character
    return _SHORT_ESCAPES.get(character) or f"<U+{ord(character):04X}>"
