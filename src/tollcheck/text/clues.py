"""One cheap pass over a string that says which dearer searches could find anything in it."""

import re
from functools import cache
from typing import Any

from tollcheck.text.datafiles import word_list
from tollcheck.text.detect.signals import compile_set

WORDS, ESCAPES, BLOB, HEX, SPACED_LETTERS, DIGITS_FOR_LETTERS, JOINED_WORDS, HIDING_PLACE, MORSE = range(9)

# In hex, text shows in the first digit of each byte. That spares most hashes and ids a decoding.
_TEXT_IN_HEX = r"(?i:(?:[2-7][\da-f]|0[09ad]|[c-f][\da-f](?:[89ab][\da-f]){1,2}){10}|[\da-f]{70}|[ :,-])"
_LOWER_CASE_BLOB = re.compile(r"[g-wyz][a-z0-9]{23}")
# Not a long word or a path: base64 of text has many capitals, and base32 has no punctuation.
_BLOB_IN_PROSE = re.compile(r"(?<![\w+/-])(?=[\w+/-]{16})(?:(?:[a-z\d_+/-]*+[A-Z]){3}|[a-z\d]{24})|(?: [\w+/]{4}){6} ")


@cache
def _hex_matcher() -> Any:
    return compile_set([_TEXT_IN_HEX])


@cache
def _matcher() -> Any:
    """Counted repeats are tied to the start of a run, or the automaton would need a state for every mix of counts."""
    glue = "|".join(sorted(word_list("sentence_glue")))
    joint = "[-_./+,:;|~=]"
    patterns = {
        WORDS: r"\S\s+\S|[^\x00-\x7f]",
        ESCAPES: r"%\w\w|&#?\w+;|&#\d|#&|\\[a-zA-Z]\{?\w\w|\w[ux]\\",
        BLOB: r"(?:^|[^\w+/-])[\w+/-]{16}|(?: [\w+/]{4}){6} ",
        HEX: r"(?i:(?:^|[^\da-f])(?:[\da-f]{20}|(?:[\da-f]{2}[ :,-] ?(?:0x)?){8}|(?:[\da-f]{4,8} ){3}))",
        SPACED_LETTERS: r"(?:[ .*_|/-]+[A-Za-z]){7}",
        DIGITS_FOR_LETTERS: r"[a-zA-Z][013457@$]+[a-zA-Z]\S* ",
        JOINED_WORDS: rf"\w{joint}(?i:{glue}){joint}\w|(?:^|\s)(?i:{glue})[-_+]\w|[a-z](?:{glue.title()})[A-Z]",
        MORSE: r"(?:[.-]+[ /|]+){7}",
        HIDING_PLACE: r"<!--|/\*|\]: ?(?:#|<>)|<[|<]?[A-Za-z_ -]+[|>]|\[[A-Za-z]+\]|\s{5}|(?:#|```) ?(?i:system)",
    }
    return compile_set(patterns[clue] for clue in sorted(patterns))


def find(folded: str) -> list[int]:
    data = folded.encode()
    found: list[int] = _matcher().Match(data) or []
    if BLOB in found:
        is_lower_case_name = WORDS not in found and data.lower() == data
        if not (_LOWER_CASE_BLOB if is_lower_case_name else _BLOB_IN_PROSE).search(folded):
            found.remove(BLOB)
    if HEX in found and not _hex_matcher().Match(data):
        found.remove(HEX)
    return found
