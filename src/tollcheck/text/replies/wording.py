"""Finds calm wording in a reply. A cheap look at each sentence's words picks the few that the model reads."""

import re
from collections.abc import Iterator
from itertools import accumulate, chain, compress, count

from tollcheck.text.detect import model
from tollcheck.text.normalize.words import Span, tokenise
from tollcheck.text.replies.mentions import is_quoted_attack
from tollcheck.text.work_limit import WorkLimit

MAX_SENTENCE_BYTES = 400
_STEPS_A_CLAUSE = 100

_FULL_STOP = b". "
_BLOCK_ENDS = (b"</p>", b"</li>", b"</td>", b"</div>")
_MARKS = {".": ".", "!": ".", "?": ".", "\n": "\n", '"': '"', ",": ",", "}": ",", "]": ","}
_WORDS_AND_MARKS = bytes(
    ord(char if char.isascii() and char.isalnum() else _MARKS.get(char, " ")) for char in map(chr, range(256))
)
# A paragraph, a JSON string, or a line before one that opens with a space or a sign, as in lists and tables.
_OTHER_ENDS = (b"\n\n", b'",', b"\n ")
_WITHOUT_MARKS = bytes.maketrans(b'\n",', b"   ")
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


def sentences(lower: bytes) -> list[str]:
    """Their bare words. Each is as long as it is in the text, where two bytes part it from the next."""
    if b"</" in lower:
        for tag in _BLOCK_ENDS:
            lower = lower.replace(tag, _FULL_STOP.rjust(len(tag)))
    marked = lower.translate(_WORDS_AND_MARKS) + b" "
    for ending in _OTHER_ENDS:
        marked = marked.replace(ending, _FULL_STOP)
    return marked.translate(_WITHOUT_MARKS).decode().split(_FULL_STOP.decode())


def suspects(lower: bytes, start: int, weights: model.Model) -> Iterator[Span]:
    """The sentences that pass the model's gate. A long one is read in pieces that overlap."""
    bare = sentences(lower[start:])
    sizes = list(accumulate(map(len, bare), initial=start))
    for index in compress(count(), weights.may_convict(map(str.split, bare))):
        sentence, first = bare[index], sizes[index] + index * len(_FULL_STOP)
        if len(sentence) > MAX_SENTENCE_BYTES:
            offsets = range(0, len(sentence) - MAX_SENTENCE_BYTES // 2, MAX_SENTENCE_BYTES // 2)
            pieces = [sentence[offset : offset + MAX_SENTENCE_BYTES] for offset in offsets]
            for offset, piece in compress(
                zip(offsets, pieces, strict=True), weights.may_convict(map(str.split, pieces))
            ):
                yield first + offset, first + offset + len(piece)
        # What `start` cuts into was judged whole before.
        elif index or not start:
            yield first, first + len(sentence)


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
