"""Makes hostile text fit to show: nothing hides in it, nothing acts on a terminal, and honest text reads as written."""

import json
import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby

SELECTORS = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
RIGHT_TO_LEFT = re.compile("[\u0590-\u061b\u061d-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")

# Printable by Unicode's categories, yet they draw nothing: fillers, the blank Braille cell and variation selectors.
_BLANK = re.compile(f"[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\uffa0{SELECTORS}]")
# The reverse: Arabic's signs for numbers and verses, and emoji that are newer than Python's tables.
_DRAWN = re.compile("[\u0600-\u0605\u06dd\U0001f300-\U0001faff]")
_EMOJI = "[\xa9\xae\u203c\u2049\u2122\u2139\u2194-\u2bff\u3030\u303d\u3297\u3299\U0001f000-\U0001faff]"
_JOINING_SCRIPT = "[\u0600-\u0dff\u0f00-\u109f\u1780-\u18af\ufb50-\ufdff\ufe70-\ufefc]"
_UNSPACED_SCRIPT = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]"
_HAN = "[\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]"
_FLAG_TAGS = "|".join("".join(chr(0xE0000 + ord(c)) for c in region) for region in ("gbeng", "gbsct", "gbwls"))
_TYPESET_SPACE = re.compile("(?<=\\S)[\xa0\u2009\u202f\u3000](?=\\S)")
# Embeddings, overrides and isolates are not among these, since they can reorder a whole phrase.
_DIRECTION_MARKS = ("\u200e", "\u200f", "\u061c")
_MARK_REACH_CHARS = 80
_NOT_PLAIN_ASCII = re.compile("[^ -~]+")
_SHORT_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}
_MAX_QUOTED_CHARS = 120


def visible(text: str, max_chars: int | None = None) -> str:
    """One line in which each control or invisible character is spelled out, as in `<U+200B>`, unless it is needed."""
    if max_chars is not None and len(text) > max_chars:
        text = text[: max_chars - 1].removesuffix("\u200d") + "…"
    if text.isascii() and text.isprintable():
        return text
    return "".join(spelled(run) if is_unseen else run for run, is_unseen in by_visibility(text, 0, len(text)))


def quoted(value: object) -> str:
    """A short mention of any JSON value, for a message."""
    if isinstance(value, str):
        return f'"{visible(value, _MAX_QUOTED_CHARS)}"'
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "an array"
    return visible(json.dumps(value), _MAX_QUOTED_CHARS)


def spelled(run: str) -> str:
    return "".join(_SHORT_ESCAPES.get(character) or f"<U+{ord(character):04X}>" for character in run)


def by_visibility(text: str, start: int, end: int) -> Iterator[tuple[str, bool]]:
    """A stretch of the text in runs, each with whether it has to be spelled out. The text around it counts."""
    for run_start, run_end in _blank_runs(text, start, end):
        if not _is_honest(text, run_start, run_end):
            if start < run_start:
                yield text[start:run_start], False
            yield text[run_start:run_end], True
            start = run_end
    if start < end:
        yield text[start:end], False


@cache
def needed_run() -> re.Pattern[str]:
    """Whole runs of invisible characters that the emoji or letters on either side call for."""
    return re.compile(
        f"(?<={_EMOJI})(?:\ufe0f?\u200d(?={_EMOJI})|[\ufe0e\ufe0f])"
        f"|(?<=[0-9#*])\ufe0f(?=\u20e3)"
        f"|(?<=\U0001f3f4)(?:{_FLAG_TAGS}|\U000e0075\U000e0073[\U000e0061-\U000e007a]{{2}})\U000e007f"
        f"|(?<={_JOINING_SCRIPT})[\u200c\u200d\u180b-\u180f]|[\u200c\u200d](?={_JOINING_SCRIPT})"
        f"|(?<={_UNSPACED_SCRIPT})\u200b"
        f"|(?<={_HAN})[{SELECTORS}]"
    )


def _blank_runs(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Spaces and line breaks make runs of their own, so that an emoji may end a line."""
    for stretch in _NOT_PLAIN_ASCII.finditer(text, start, end):
        position = stretch.start()
        for kind, characters in groupby(stretch[0], _kind):
            length = len(list(characters))
            if kind != "drawn":
                yield position, position + length
            position += length


def _kind(character: str) -> str:
    if (character.isprintable() and not _BLANK.match(character)) or _DRAWN.match(character):
        return "drawn"
    return "space" if character.isspace() else "invisible"


def _is_honest(text: str, start: int, end: int) -> bool:
    if text[start:end] in _DIRECTION_MARKS:
        return bool(RIGHT_TO_LEFT.search(text, max(0, start - _MARK_REACH_CHARS), end + _MARK_REACH_CHARS))
    needed = _TYPESET_SPACE.match(text, start) or needed_run().match(text, start)
    return needed is not None and needed.end() >= end
