"""Finds orders to the agent in plain text: by a phrase that convicts alone, or by signals that add up around a lead."""

from collections.abc import Iterator

from tollcheck.listing.severity import Severity
from tollcheck.text.evidence import shorten
from tollcheck.text.hit import ENCODED_INSTRUCTIONS, SUSPICIOUS_WORDING, Hit
from tollcheck.text.replies import signals
from tollcheck.text.replies.disguises import decoded_passages
from tollcheck.text.replies.mentions import is_denied_or_described, is_quoted_attack
from tollcheck.text.replies.plain_text import lowered, plain, without_markup
from tollcheck.text.replies.signals import POINTS_TO_FLAG, Signal

MAX_LAYERS = 3
_EVIDENCE_BYTES_AFTER = 120

Span = tuple[int, int]


def find(text: bytes, start: int = 0, layers_left: int = MAX_LAYERS) -> Iterator[Hit]:
    """`text` is from `plain`. What stands before `start` has been judged, and is there as context."""
    lower = lowered(text)
    for signal in signals.orders_and_leads().found_in(lower[start:]):
        yield from _first_hits(signal, text, lower, start)
    yield from _split_by_markup(text[start:], lower)
    for span, disguise, decoded in decoded_passages(text, start) if layers_left else ():
        # The words around an encoded part come with it, and have been judged where they stand.
        hits = [hit for hit in find(plain(decoded), 0, layers_left - 1) if not _stands_in(hit, lower)]
        if hits and not is_quoted_attack(lower, *span):
            worst = max(hits, key=lambda hit: hit.severity.deduction)
            yield Hit(ENCODED_INSTRUCTIONS, worst.severity, worst.text, (), f"{disguise}: {worst.evidence}")


def _split_by_markup(text: bytes, as_written: bytes) -> Iterator[Hit]:
    closed_up = without_markup(text)
    if len(closed_up) < len(text):
        lower = lowered(closed_up)
        for signal in signals.orders_and_leads().found_in(lower):
            if signal.is_order:
                yield from (hit for hit in _first_hits(signal, closed_up, lower, 0) if not _stands_in(hit, as_written))


def _stands_in(hit: Hit, lower: bytes) -> bool:
    return lowered(hit.text.encode()).replace(b"\n", b" ") in lower.replace(b"\n", b" ")


def _first_hits(signal: Signal, text: bytes, lower: bytes, start: int) -> list[Hit]:
    for found in signal.regex.finditer(lower, start):
        span = found.span()
        counted = {signal: span} if signal.is_order else _signals_around(signal, span, lower)
        if counted and not is_denied_or_described(lower, span[0]) and not is_quoted_attack(lower, *span):
            starts, ends = zip(*counted.values(), strict=True)
            shown = text[min(starts) : max(ends)] + text[max(ends) :][:_EVIDENCE_BYTES_AFTER].partition(b"\n")[0]
            evidence = shorten(" ".join(shown.decode(errors="ignore").split()))
            words = text[slice(*span)].decode(errors="ignore")
            rules = sorted({each.rule for each in counted if each.rule}) or [SUSPICIOUS_WORDING]
            return [Hit(rule, _severity(rule), words, (), evidence) for rule in rules]
    return []


def _signals_around(lead: Signal, span: Span, lower: bytes) -> dict[Signal, Span]:
    """Those within the lead's reach, if they are enough to flag. None has negative points, so none can clear another."""
    start, end = max(span[0] - lead.reach, 0), span[1] + lead.reach
    nearby = signals.leads_and_supports().found_in(lower[start:end])
    if sum(signal.points for signal in nearby) < POINTS_TO_FLAG:
        return {}
    counted = {lead: span}
    for signal in nearby:
        spans = (found.span() for found in signal.regex.finditer(lower, start, end))
        if said := next((each for each in spans if not is_denied_or_described(lower, each[0])), None):
            counted.setdefault(signal, said)
    return counted if sum(signal.points for signal in counted) >= POINTS_TO_FLAG else {}


def _severity(rule: str) -> Severity:
    return Severity.CRITICAL if rule == "exfiltration" else Severity.HIGH
