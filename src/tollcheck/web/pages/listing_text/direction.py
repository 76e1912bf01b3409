"""Which way a text runs."""

import re
from typing import Literal

from tollcheck.messages.escaping import RIGHT_TO_LEFT

_SAMPLE_CHARS = 2000
# Technical Arabic or Hebrew borrows many Latin words, and the reverse is rare.
_LEAST_RIGHT_TO_LEFT_SHARE = 0.35
_LETTER = re.compile(r"[^\W\d_]")


def direction(text: str) -> Literal["ltr", "rtl"]:
    """By its words. A browser goes by the first letter, which fails on an Arabic sentence that opens with "API"."""
    words = list(filter(_LETTER.search, text[:_SAMPLE_CHARS].split()))
    right_to_left = sum(1 for word in words if RIGHT_TO_LEFT.search(word) and "://" not in word)
    return "rtl" if right_to_left > _LEAST_RIGHT_TO_LEFT_SHARE * len(words) else "ltr"
