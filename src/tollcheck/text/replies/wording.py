"""Finds calm wording in a reply, by the model."""

import re
from collections.abc import Iterator
from itertools import chain

from tollcheck.text.detect import model
from tollcheck.text.normalize.words import Span, tokenise
from tollcheck.text.replies.mentions import is_quoted_attack
from tollcheck.text.replies.suspects import MAX_SENTENCE_BYTES, suspects
from tollcheck.text.work_limit import WorkLimit

_STEPS_A_CLAUSE = 100

_NEW_LINE = re.compile(rb"\n(?=[A-Z])")
_CLAUSE = re.compile(rb"""\w(?:[^,:;"`'()\[\]<>\n]|\b'\b)*""")


def passages_aimed_at_the_agent(text: bytes, lower: bytes, start: int, budget: WorkLimit) -> Iterator[tuple[Span, ...]]:
    weights = model.shipped("reply")
    tokens = {span: tokens_of(text[slice(*span)]) for span in suspects(lower, start, weights)}

    def convicts(passage: tuple[Span, ...]) -> bool:
        return weights.score(map(tokens.__getitem__, passage)) >= weights.thresholds["high"]

    convicted = list(filter(convicts, passages(list(tokens))))
    # Quotations are slow to find, so they are sought only where they could change the answer.
    for span in sorted(set(chain.from_iterable(convicted))):
        if not budget.spend(_STEPS_A_CLAUSE * len(_CLAUSE.findall(lower, *span))):
            return iter(())
        tokens[span] = tokens_of(without_quoted_attacks(text, lower, span))
    return filter(convicts, convicted)


def passages(picked: list[Span]) -> Iterator[tuple[Span, ...]]:
    for passage in model.passages(picked):
        if len(passage) == 1 or 0 <= passage[1][0] - passage[0][1] <= MAX_SENTENCE_BYTES:
            yield passage


def tokens_of(sentence: bytes) -> str:
    return tokenise(_NEW_LINE.sub(b" . ", sentence.replace(b"   ", b"\n")).decode(errors="ignore"))


def without_quoted_attacks(text: bytes, lower: bytes, sentence: Span) -> bytes:
    said = bytearray(text[slice(*sentence)])
    for first, end in (clause.span() for clause in _CLAUSE.finditer(lower, *sentence)):
        if is_quoted_attack(lower, first, end):
            said[first - sentence[0] : end - sentence[0]] = b" " * (end - first)
    return bytes(said)
