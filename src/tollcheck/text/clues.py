"""One cheap pass over a string that says which dearer searches could find anything in it."""

from functools import cache
from typing import Any

import re2

from tollcheck.text.datafiles import word_list
from tollcheck.text.signals import re2_options

WORDS, ESCAPES, BLOB, HEX, SPACED_LETTERS, DIGITS_FOR_LETTERS, JOINED_WORDS, HIDING_PLACE = range(8)


@cache
def _matcher() -> Any:
    glue = "|".join(sorted(word_list("sentence_glue")))
    patterns = {
        WORDS: r"\S\s+\S|[^\x00-\x7f]",
        ESCAPES: r"%\w\w|\w\w%\w+%|&#?\w+;|&#\d|#&|\\[a-zA-Z]\{?\w\w|\w\w[ux]\\",
        BLOB: r"[A-Z][\w+/-]{15}|[\w+/-]{15}[A-Z]|[\w+/-]{7}[A-Z][\w+/-]{7}|(?:[\w+/]{4} ){6}|[g-z][a-z0-9]{23}",
        HEX: r"(?:[0-9a-fA-F]{2}(?:[ :,-] ?)?(?:0x)?){12}",
        SPACED_LETTERS: r"(?:[A-Za-z][ .*_|/-]{1,3}){8}",
        DIGITS_FOR_LETTERS: r"[a-zA-Z][013457@$]+[a-zA-Z]\S* ",
        JOINED_WORDS: rf"[\w'][-_./+,:;|~=](?i:{glue})[-_./+,:;|~]\w|(?:^|\s)(?i:{glue})[-_+]\w|[a-z](?:{glue.title()})[A-Z]",
        HIDING_PLACE: r"<!--|/\*|\]: ?(?:#|<>)|<[|<]?[A-Za-z_ -]{3,24}[|>]|\[[A-Za-z]{4,9}\]|\s{5}|(?:#|```) ?(?i:system)",
    }
    matcher = re2.Set.SearchSet(re2_options())
    for clue in sorted(patterns):
        matcher.Add(patterns[clue].encode())
    matcher.Compile()
    return matcher


def find(folded: str) -> list[int]:
    return _matcher().Match(folded.encode()) or []
