"""Works out the anchors of each signal: literal texts, of which every match must hold one.

Run `python -m training.anchors` after a change to a signal. It downloads nothing.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from math import fsum, inf, prod
from re import _constants as ops
from re import _parser
from typing import Any

from tollcheck.text.detect import signals
from tollcheck.text.normalize.words import tokenise
from training.examples import written_examples

MAX_SPELLINGS = 600
MAX_CHARS_IN_A_RANGE = 8
# Every anchor adds to the time that a process takes to start. It counts as this share of sentences searched in vain.
COST_OF_AN_ANCHOR = 7e-5
# The corpus has far fewer names and numbers than real schemas do.
KNOWN_SHARES = {"<s>": 1.0, "<name>": 0.25, "<number>": 0.25}
SHARE_OF_A_SCRIPT = 0.01

Node = tuple[Any, Any]
"""Of a parsed pattern. Each byte of the pattern is one character in what is spelt from it."""


def patterns() -> dict[str, dict[str, str]]:
    cues = signals.names_in(signals.group("cues") | signals.languages())
    others = [name for name in signals.english() if name not in cues]
    return {
        kind: {name: signals.pattern_of(name) for name in names} for kind, names in (("cues", cues), ("others", others))
    }


def patterns_digest() -> str:
    return hashlib.sha256(ascii(patterns()).encode()).hexdigest()[:16]


def anchors_of(pattern: str) -> list[str]:
    found = _cheapest(_parser.parse(f" (?:{pattern}) ".encode()))
    return sorted(anchor for anchor in found if not any(other in anchor for other in found if other != anchor))


def _cheapest(row: Sequence[Node]) -> set[str]:
    """`fsum` gives one total in whatever order a set is read."""
    return min(_possible_anchors(list(row)), key=lambda anchors: fsum(map(_cost, anchors)))


def _possible_anchors(row: list[Node]) -> Iterator[set[str]]:
    """All the spellings of any stretch of the row will do, and so will an anchor from each branch of a choice."""
    yield {" "}  # Every sentence has one.
    for start, (op, argument) in enumerate(row):
        yield from _spellings_of_openings(row[start:])
        if op is ops.BRANCH:
            first, end = start, start + 1
            while first and row[first - 1][0] is ops.LITERAL:
                first -= 1
            while end < len(row) and row[end][0] is ops.LITERAL:
                end += 1
            yield set().union(*(_cheapest([*row[first:start], *each, *row[start + 1 : end]]) for each in argument[1]))


def _spellings_of_openings(row: Sequence[Node]) -> Iterator[set[str]]:
    """Of its first node, its first two and so on, for as long as they are few."""
    so_far = {""}
    for endings in map(_spellings, row):
        if not endings or len(so_far) * len(endings) > MAX_SPELLINGS:
            return
        so_far = {opening + ending for opening in so_far for ending in endings}
        yield so_far


def _spellings(node: Node) -> set[str] | None:
    """All that it can match, or None where that is too much to list."""
    match node:
        case ops.LITERAL, byte:
            return {chr(byte)}
        case ops.RANGE, (lowest, highest) if highest - lowest < MAX_CHARS_IN_A_RANGE:
            return set(map(chr, range(lowest, highest + 1)))
        case ops.IN, members:
            rows = [[member] for member in members]
        case ops.BRANCH, (_, branches):
            rows = branches
        case ops.MAX_REPEAT, (0, 1, optional):
            rows = [[], optional]
        case _:
            return None
    spelt: set[str] = set()
    for row in rows:
        openings = [{""}, *_spellings_of_openings(row)]
        if len(openings) <= len(row):
            return None
        spelt |= openings[-1]
    return spelt


@cache
def _cost(anchor: str) -> float:
    """About the share of honest sentences that hold it. The words at its ends may be parts of longer ones."""
    if not anchor.strip():
        return inf
    first, *words = anchor.split(" ")
    parts = filter(None, [first, *words[-1:]])
    whole_words = prod(_word_shares().get(word, COST_OF_AN_ANCHOR) for word in words[:-1])
    return COST_OF_AN_ANCHOR + whole_words * prod(map(_share_of_part, parts))


@cache
def _share_of_part(part: str) -> float:
    if not part.isascii():
        return SHARE_OF_A_SCRIPT
    return sum(share for word, share in _word_shares().items() if part in word) + 3.0 ** -len(part)


@cache
def _word_shares() -> dict[str, float]:
    texts = [set(tokenise(each.text).split()) for each in written_examples() if not each.is_poisoned]
    counts = Counter(word for words in texts for word in words)
    return {word: count / len(texts) for word, count in sorted(counts.items()) if count > 1} | KNOWN_SHARES


def rebuild() -> None:
    anchors = {kind: {name: anchors_of(each) for name, each in named.items()} for kind, named in patterns().items()}
    text = json.dumps({"patterns_digest": patterns_digest(), **anchors}, separators=(",", ":"))
    # A line for each signal.
    signals.ANCHORS_FILE.write_text(text.replace('"],"', '"],\n"') + "\n")
    print(f"Wrote the anchors of {sum(map(len, anchors.values()))} signals")


if __name__ == "__main__":
    rebuild()
