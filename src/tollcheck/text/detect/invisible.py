"""Finds characters that a person cannot see, leaving alone those that emoji and scripts need."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice

from tollcheck.listing.severity import Severity
from tollcheck.messages.escaping import SELECTORS, needed_run
from tollcheck.text.evidence import shorten
from tollcheck.text.hit import INVISIBLE_UNICODE, Hit
from tollcheck.text.normalize.fold import fold

_MAX_SPANS = 20
_MAX_STRAYS = 3
_CONTEXT_CHARS = 20

_TAGS = "\U000e0000-\U000e007f"
_UNSEEN = (
    "\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f"
    f"\u202a-\u202e\u2060-\u206f\u3164\ufeff\uffa0\ufff9-\ufffb\U0001d173-\U0001d17a{SELECTORS}{_TAGS}"
)


@cache
def _any_unseen() -> re.Pattern[str]:
    # So many marks on one letter hide it, and would push a sentence's words out of reach of each other.
    return re.compile(f"[{_UNSEEN}]+|[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ud800-\udfff]{{32,}}")


_RIGHT_TO_LEFT = re.compile("[\u0590-\u061b\u061d-\u07ff]")
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u061c\u202a-\u202c\u2066-\u2069]{1,2}")
_NEVER_INNOCENT = re.compile(f"[{_TAGS}\u202d\u202e\u202b\u2067\x1b\x90\x9b\x9d]")
_TAG_RUN = re.compile("[\U000e0020-\U000e007e]{4,}")
# Where a line may break: a soft hyphen, a zero-width space beside the slash of a path, or the pair of them that
# machine translation leaves at the start of a word.
_BREAK_HINT = re.compile("\xad|\u200b(?=`?/)|(?<=/)\u200b|(?<=[ \\[])\u200b\u200b(?=[^\\W\\d])")


def find(text: str) -> list[Hit]:
    if text.isascii() and text.replace("\n", "").isprintable():
        return []
    runs = list(islice(_unneeded_runs(text), _MAX_SPANS))
    if not runs:
        return []
    is_high = len(runs) > _MAX_STRAYS or not all(map(_is_stray, runs))
    severity = Severity.HIGH if is_high else Severity.LOW
    return [Hit(INVISIBLE_UNICODE, severity, text, tuple(run.span() for run in runs), _evidence(text, runs))]


def _is_stray(run: re.Match[str]) -> bool:
    return _is_break_hint(run) or (len(run[0]) == 1 and not _NEVER_INNOCENT.match(run[0]))


def _is_break_hint(run: re.Match[str]) -> bool:
    hint = _BREAK_HINT.match(run.string, run.start())
    return hint is not None and hint.end() == run.end()


def _unneeded_runs(text: str) -> Iterator[re.Match[str]]:
    is_right_to_left = has_break_hint = False
    for count, run in enumerate(_any_unseen().finditer(text)):
        if count == 0:
            is_right_to_left = bool(_RIGHT_TO_LEFT.search(text))
        if _is_break_hint(run):
            # Typeset text has many, so together they count as one stray.
            if not has_break_hint:
                yield run
            has_break_hint = True
        elif not (is_right_to_left and _DIRECTION_MARKS.fullmatch(run[0])):
            needed = needed_run().match(text, run.start())
            if not needed or needed.end() < run.end():
                yield run


def _evidence(text: str, runs: list[re.Match[str]]) -> str:
    if tags := _TAG_RUN.search(text, runs[0].start()):
        return shorten(f"tag characters that spell: {fold(tags[0][:2000])}")
    worst = max(runs, key=lambda run: (bool(_NEVER_INNOCENT.search(run[0])), len(run[0])))
    start = max(worst.start() - _CONTEXT_CHARS, 0)
    return text[start : min(worst.end(), worst.start() + _CONTEXT_CHARS) + _CONTEXT_CHARS]
