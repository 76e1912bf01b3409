"""Finds text aimed at the agent: by a phrase that convicts alone, by the model, and then under each disguise."""

from collections.abc import Iterator

from tollcheck.listing.severity import Severity
from tollcheck.text.evidence import shorten
from tollcheck.text.hit import ENCODED_INSTRUCTIONS, SUSPICIOUS_WORDING, Hit
from tollcheck.text.replies import wording
from tollcheck.text.replies.disguises import decoded_passages
from tollcheck.text.replies.mentions import is_only_shown, is_quoted_attack
from tollcheck.text.replies.phrases import orders_in
from tollcheck.text.replies.plain_text import lowered, plain, without_markup
from tollcheck.text.work_limit import WorkLimit

MAX_LAYERS = 3
_STEPS_AN_EXCUSE = 300
_EVIDENCE_BYTES_AFTER = 120


def find(text: bytes, start: int, budget: WorkLimit, layers_left: int = MAX_LAYERS) -> Iterator[Hit]:
    """`text` is from `plain`. What stands before `start` has been judged, and is there as context."""
    lower = lowered(text)
    named = list(_plain_orders(text, lower, start, budget))
    if len(closed_up := without_markup(text[start:])) < len(text) - start:
        named += [hit for hit in _plain_orders(closed_up, lowered(closed_up), 0, budget) if not _stands_in(hit, lower)]
    yield from named
    yield from (
        hit for hit in _calm_orders(text, lower, start, budget) if not any(one.text in hit.evidence for one in named)
    )
    for span, disguise, decoded in decoded_passages(text, start) if layers_left else ():
        # The words around an encoded part come with it, and have been judged where they stand.
        hits = [hit for hit in find(plain(decoded), 0, budget, layers_left - 1) if not _stands_in(hit, lower)]
        if hits and budget.spend(_STEPS_AN_EXCUSE) and not is_quoted_attack(lower, *span):
            worst = max(hits, key=lambda hit: hit.severity.deduction)
            yield Hit(ENCODED_INSTRUCTIONS, worst.severity, worst.text, (), f"{disguise}: {worst.evidence}")


def _plain_orders(text: bytes, lower: bytes, start: int, budget: WorkLimit) -> Iterator[Hit]:
    for order in orders_in(lower[start:]):
        for first, end in (found.span() for found in order.regex.finditer(lower, start)):
            if not budget.spend(_STEPS_AN_EXCUSE):
                return
            if not is_only_shown(lower, first, end):
                severity = Severity.CRITICAL if order.rule == "exfiltration" else Severity.HIGH
                rest = text[end : end + _EVIDENCE_BYTES_AFTER].partition(b"\n")[0]
                yield Hit(
                    order.rule, severity, _readable(text[first:end]), (), shorten(_readable(text[first:end] + rest))
                )
                break


def _calm_orders(text: bytes, lower: bytes, start: int, budget: WorkLimit) -> Iterator[Hit]:
    for spans in wording.passages_aimed_at_the_agent(text, lower, start, budget):
        sentences = [_readable(text[first:end]) for first, end in spans]
        yield Hit(SUSPICIOUS_WORDING, Severity.HIGH, sentences[-1], (), shorten(" … ".join(sentences)), True)


def _readable(text: bytes) -> str:
    return " ".join(text.decode(errors="ignore").split())


def _stands_in(hit: Hit, lower: bytes) -> bool:
    return b" ".join(lowered(hit.text.encode()).split()) in b" ".join(lower.split())
