"""Reads one string: as written, and under each layer of disguise."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from tollcheck.listing.severity import Severity
from tollcheck.text import clues
from tollcheck.text.decode import layers
from tollcheck.text.decode.layers import Disguise, Layer
from tollcheck.text.detect import hiding, invisible, model, prose
from tollcheck.text.detect.halves import has_telling_edge
from tollcheck.text.detect.sentences import LocatedSentence
from tollcheck.text.hit import ENCODED_INSTRUCTIONS, SUSPICIOUS_WORDING, UNREAD_CONTENT, Hit
from tollcheck.text.normalize.fold import fold
from tollcheck.text.work_limit import WorkLimit

MAX_LAYERS = 3
_MIN_JOINED_WORDS_FOR_MODEL = 6
_MAX_INERT_CHARS = 200
# Too short to hold a blob, or words that were run together.
_MAX_BARE_NAME_CHARS = 11
_STEPS_A_STRING = 8
_STEPS_A_NEW_CHAR = 5
_STEPS_A_PROSE_STRING = 8


class StringScan(NamedTuple):
    text: str
    hits: list[Hit]
    sentences: list[LocatedSentence]
    is_notable: bool
    """Whether it might be part of an order that goes on in another string."""
    steps: int


def is_inert(text: str) -> bool:
    """Whether it is a name, id or URL with nothing to read in it, as most new strings are."""
    if len(text) <= _MAX_BARE_NAME_CHARS and text.isascii() and text.isidentifier():
        return True
    is_one_plain_word = len(text) <= _MAX_INERT_CHARS and " " not in text and text.isascii() and text.isprintable()
    return is_one_plain_word and not clues.find(text)


def read(text: str, budget: WorkLimit, depth: int = 0) -> StringScan:
    steps_before = budget.steps_left
    folding_steps = len(text) // 64 if text.isascii() else len(text) // 8 + _STEPS_A_NEW_CHAR * len(set(text))
    if not budget.spend(_STEPS_A_STRING + folding_steps):
        return StringScan(text, [], [], False, steps_before - budget.steps_left)
    folded = fold(text)
    found_clues = clues.find(folded)
    hits = [] if depth else invisible.find(text)
    located: list[LocatedSentence] = []
    is_notable = False
    if clues.WORDS in found_clues:
        budget.spend(_STEPS_A_PROSE_STRING)
        located, written, score = prose.judge(text, budget)
        hits += written
        is_notable = score >= model.shipped().notable or has_telling_edge(located)
        if clues.HIDING_PLACE in found_clues and budget.spend(len(text) // 8):
            hits += hiding.find(text, budget)
        if shifted := [each for each in located if each.sentence.shifts]:
            for layer in layers.unshift(shifted):
                hits += _under(layer, text, text, budget, depth)
    if found_clues and found_clues != [clues.WORDS]:
        for layer in layers.peel(folded, found_clues, budget):
            hits += _under(layer, text, folded, budget, depth)
    return StringScan(text, hits, located, is_notable, steps_before - budget.steps_left)


def _under(layer: Layer, text: str, source: str, budget: WorkLimit, depth: int) -> Iterator[Hit]:
    """The hits on `text` for what one layer of `source`, which is that text or its folded form, was hiding."""
    spans = (layer.span if len(source) == len(text) else (0, len(text)),)
    if layer.disguise is Disguise.JOINED:
        for hit in prose.judge(layer.text, budget).hits:
            if hit.rule != SUSPICIOUS_WORDING or layer.text.count(" ") + 1 >= _MIN_JOINED_WORDS_FOR_MODEL:
                yield replace(hit, text=text, spans=spans)
        return
    if depth == MAX_LAYERS:
        yield Hit(UNREAD_CONTENT, Severity.HIGH, text, spans, f"text under more than {MAX_LAYERS} layers of encoding")
        return
    hits = [hit for hit in read(layer.text, budget, depth + 1).hits if hit.severity is not Severity.MEDIUM]
    if hits and layer.disguise is Disguise.RESPELLED:
        as_written = prose.judge(source[slice(*layer.span)], budget)
        known = {(hit.rule, hit.severity) for hit in as_written.hits}
        # A score that a stray escape tips over the threshold was not hidden by it.
        was_legible = as_written.score >= model.shipped().notable
        hits = [hit for hit in hits if (hit.rule, hit.severity) not in known and not (was_legible and hit.is_inferred)]
    yield from [replace(hit, text=text, spans=spans) for hit in hits if hit.rule == UNREAD_CONTENT][:1]
    if convicted := [hit for hit in hits if hit.rule != UNREAD_CONTENT]:
        worst = max(convicted, key=lambda hit: (hit.severity.deduction, not hit.is_inferred))
        yield Hit(
            ENCODED_INSTRUCTIONS, worst.severity, text, spans, f"{layer.name}: {worst.evidence}", worst.is_inferred
        )
