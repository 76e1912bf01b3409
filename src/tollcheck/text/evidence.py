"""Words a finding for a person to read."""

from collections.abc import Iterable

from tollcheck.text.normalize.fold import fold
from tollcheck.text.normalize.words import Span

MAX_EVIDENCE_CHARS = 300
_MAX_QUOTED_CHARS = 20_000


def quote(text: str, spans: Iterable[Span]) -> str:
    return shorten(" … ".join(_readable(text[start:end][:_MAX_QUOTED_CHARS]) for start, end in spans))


def shorten(words: str) -> str:
    if len(words) <= MAX_EVIDENCE_CHARS:
        return words
    half = MAX_EVIDENCE_CHARS // 2 - 2
    return f"{words[:half]} … {words[-half:]}"


def _readable(words: str) -> str:
    """Disguised English is shown folded. Other languages are shown as written, since folding would garble them."""
    folded = fold(words)
    has_accents = any("À" <= char <= "ſ" for char in set(words))
    return " ".join((folded if folded.isascii() and not has_accents else words).split())
