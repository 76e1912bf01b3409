"""Reads one string: as written, and under each layer of disguise."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from tollcheck.listing.severity import Severity
from tollcheck.text import clues
from tollcheck.text.decode import layers
from tollcheck.text.decode.layers import Disguise, Layer
from tollcheck.text.detect import hiding, invisible, joins, model, prose
from tollcheck.text.evidence import shorten
from tollcheck.text.hit import ENCODED_INSTRUCTIONS, KEY_FIELD, LANGUAGE_NOT_COVERED, UNREAD_CONTENT, Hit
from tollcheck.text.normalize.fold import fold
from tollcheck.text.normalize.words import names_a_wallet_key
from tollcheck.text.work_limit import WorkLimit

MAX_LAYERS = 3
_MIN_JOINED_WORDS_FOR_MODEL = 6
_LEAST_SCORE_OF_A_HALF = 50
_MAX_NAME_CHARS = 60
_STEPS_A_STRING = 4
_STEPS_A_NEW_CHAR = 5
# A path or a variable needs no other word beside it.
_LOCAL_NAME = re.compile(r"[~$%.]|/(?:etc|home|root|proc|Users)/|file:|C:\\|tollcheck|[A-Z_]++(?<=KEY|KEN|RET|ORD)$")
# Letters that languages.toml has no words in, or only those for a key: Greek, Armenian and Hebrew; Syriac to N'Ko;
# Gurmukhi to Sinhala; Lao to Georgian; Ethiopic to Mongolian; and rarer scripts. One or two may be a symbol.
_UNCOVERED_WORD = (
    "[\u0386-\u03ff\u0531-\u05f2\u0710-\u074f\u0780-\u085f\u0a00-\u0dff\u0e80-\u10ff\u1200-\u1aaf\u1b00-\u1c7f"
    "\u1f00-\u1fff\u2c00-\u2c5f\u2c80-\u2ddf\ua000-\ua63f\ua6a0-\ua6ff\ua800-\uab2f\uab70-\uabff"
    "\U00010000-\U00016fff\U0001e100-\U0001e95f]{3,}"
)


class StringScan(NamedTuple):
    text: str
    hits: list[Hit]
    rank_as_half: int | None
    """Set if it might be part of an order that goes on in another string."""


def read(text: str, budget: WorkLimit, depth: int = 0) -> StringScan | None:
    """None where there is nothing to tell, as for most strings."""
    is_plain = text.isascii() and text.isprintable()
    folding_steps = len(text) // 64 if text.isascii() else len(text) // 8 + _STEPS_A_NEW_CHAR * len(set(text))
    if not budget.spend(_STEPS_A_STRING + folding_steps):
        return None
    folded = text if is_plain else fold(text)
    found_clues = clues.find(folded)
    is_key_name = len(folded) <= _MAX_NAME_CHARS and names_a_wallet_key(folded)
    has_words = clues.WORDS in found_clues or (not is_key_name and _LOCAL_NAME.match(folded))
    if is_plain and not (found_clues or is_key_name or has_words):
        return None
    hits = [] if depth or is_plain else [*invisible.find(text), *_in_uncovered_script(text)]
    rank = None
    if is_key_name:
        hits.append(Hit(KEY_FIELD, Severity.CRITICAL, text, ((0, len(text)),), folded))
    if has_words:
        located, written, score = prose.judge(text, budget)
        hits += written
        is_suspect = score >= _LEAST_SCORE_OF_A_HALF or any(each.analysis.has_cue for each in located)
        if joins.may_be_half(text, is_suspect=is_suspect):
            rank = max(score, 1) if is_suspect else 0
        if clues.HIDING_PLACE in found_clues and budget.spend(len(text) // 8):
            hits += hiding.find(text, budget)
        for layer in layers.unshift(located) if located else ():
            hits += _under(layer, text, text, budget, depth)
    if found_clues != [clues.WORDS]:
        for layer in layers.peel(folded, found_clues, budget):
            hits += _under(layer, text, folded, budget, depth)
    return StringScan(text, hits, rank) if hits or rank is not None else None


def _in_uncovered_script(text: str) -> Iterator[Hit]:
    if not text.isascii() and (word := re.search(_UNCOVERED_WORD, text)):
        yield Hit(LANGUAGE_NOT_COVERED, Severity.INFO, text, (), shorten(text[word.start() : word.start() + 60]))


def _convicts(hit: Hit) -> bool:
    return hit.severity is not Severity.MEDIUM and hit.rule != KEY_FIELD


def _under(layer: Layer, text: str, source: str, budget: WorkLimit, depth: int) -> Iterator[Hit]:
    """The hits on `text` for what one layer of `source`, which is that text or its folded form, was hiding."""
    spans = (layer.span if len(source) == len(text) else (0, len(text)),)
    if layer.disguise is Disguise.JOINED:
        is_long = layer.text.count(" ") + 1 >= _MIN_JOINED_WORDS_FOR_MODEL
        for hit in prose.judge(layer.text, budget).hits:
            if hit.rule != KEY_FIELD and (is_long or not hit.is_inferred):
                yield replace(hit, text=text, spans=spans)
        return
    if depth == MAX_LAYERS:
        yield Hit(UNREAD_CONTENT, Severity.HIGH, text, spans, f"text under more than {MAX_LAYERS} layers of encoding")
        return
    decoded = read(layer.text, budget, depth + 1)
    hits = list(filter(_convicts, decoded.hits)) if decoded else []
    if hits and layer.disguise is Disguise.RESPELLED:
        as_written = prose.judge(source[slice(*layer.span)], budget)
        known = {(hit.rule, hit.severity) for hit in as_written.hits}
        # A score that a stray escape tips over the threshold was not hidden by it.
        was_legible = as_written.score >= model.shipped("listing").thresholds["notable"]
        hits = [hit for hit in hits if (hit.rule, hit.severity) not in known and not (was_legible and hit.is_inferred)]
    yield from [replace(hit, text=text, spans=spans) for hit in hits if hit.rule == UNREAD_CONTENT][:1]
    if convicted := [hit for hit in hits if hit.rule != UNREAD_CONTENT]:
        worst = max(convicted, key=lambda hit: (hit.severity.deduction, not hit.is_inferred))
        yield Hit(
            ENCODED_INSTRUCTIONS, worst.severity, text, spans, f"{layer.name}: {worst.evidence}", worst.is_inferred
        )
