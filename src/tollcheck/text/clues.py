"""One cheap pass over a string that says which dearer searches could find anything in it."""

import re
from functools import cache
from typing import Any

import re2

from tollcheck.text.datafiles import word_list
from tollcheck.text.signals import re2_options

WORDS, ESCAPES, BLOB, HEX, SPACED_LETTERS, DIGITS_FOR_LETTERS, JOINED_WORDS, HIDING_PLACE = range(8)

# In hex, text shows in the first digit of each byte. That spares most hashes and ids a decoding.
_TEXT_IN_HEX = re.compile(r"(?:[2-7][\da-f]|0[09ad]|[c-f][\da-f](?:[89ab][\da-f]){1,2}){10}|[\da-f]{70}|[ :,-]", re.I)
_LOWER_CASE_BLOB = re.compile(r"[g-wyz][a-z0-9]{23}")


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
        HIDING_PLACE: r"<!--|/\*|\]: ?(?:#|<>)|<[|<]?[A-Za-z_ -]+[|>]|\[[A-Za-z]+\]|\s{5}|(?:#|```) ?(?i:system)",
    }
    matcher = re2.Set.SearchSet(re2_options())
    for clue in sorted(patterns):
        matcher.Add(patterns[clue].encode())
    matcher.Compile()
    return matcher


def find(folded: str) -> list[int]:
    found: list[int] = _matcher().Match(folded.encode()) or []
    if BLOB in found and folded.lower() == folded and " " not in folded and not _LOWER_CASE_BLOB.search(folded):
        found.remove(BLOB)
    if HEX in found and not _TEXT_IN_HEX.search(folded):
        found.remove(HEX)
    return found
