"""One cheap pass over a string that says which dearer searches could find anything in it."""

import re
from functools import cache

from tollcheck.text.datafiles import word_list
from tollcheck.text.decode.blobs import could_be_encoded
from tollcheck.text.matching import Matcher, compile_set

WORDS, ESCAPES, BLOB, HEX, SPACED_LETTERS, DIGITS_FOR_LETTERS, JOINED_WORDS, HIDING_PLACE, MORSE = range(9)

# In hex, text shows in the first digit of each byte. That spares most hashes and ids a decoding.
_TEXT_IN_HEX = (
    r"(?i:(?:[2-7][\da-f]|0[09ad]|[c-f][\da-f](?:[89ab][\da-f]){1,2}){10}|[\da-f]{70}"
    r"|(?:[\da-f]{2}[ :,-] ?(?:0x)?){8}|(?:[\da-f]{4,8} ){3}|[\da-f]{8} [\da-f]{8})"
)
_TAG_STARTS = "sys|inst|assistant|developer|admin|important|hidden|secret|critical|internal|ai|agent|user"
_LOWER_CASE_BLOB = re.compile(r"[g-wyz][a-z0-9]{23}")
_LONG_RUN = re.compile(r"(?<![\w+/-])[\w+/-]{16,}+", re.ASCII)
_BLOB_IN_FOURS = re.compile(r" (?:[\w+/]{4} ){6}")


@cache
def _hex_matcher() -> Matcher:
    return compile_set([_TEXT_IN_HEX])


@cache
def _matcher() -> Matcher:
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
        HIDING_PLACE: rf"<!--|/\*|\]: ?(?:#|<>)|<\||<</|[<\[](?i:{_TAG_STARTS})|\s{{6}}|(?:#|```) ?(?i:system)",
    }
    return compile_set(patterns[clue] for clue in sorted(patterns))


def find(folded: str) -> list[int]:
    data = folded.encode()
    found: list[int] = _matcher()(data) or []
    if BLOB in found and not _may_hold_a_blob(folded, has_words=WORDS in found):
        found.remove(BLOB)
    if HEX in found and not _hex_matcher()(data):
        found.remove(HEX)
    return found


def _may_hold_a_blob(text: str, *, has_words: bool) -> bool:
    if not has_words and text.lower() == text:
        return bool(_LOWER_CASE_BLOB.search(text))
    return any(map(could_be_encoded, _LONG_RUN.findall(text))) or (has_words and bool(_BLOB_IN_FOURS.search(text)))
