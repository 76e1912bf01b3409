"""One cheap pass over a string that says which dearer searches could find anything in it."""

import re
from functools import cache
from string import hexdigits

from tollcheck.text.datafiles import word_list
from tollcheck.text.decode.blobs import could_be_encoded
from tollcheck.text.matching import Matcher, compile_set

WORDS, ESCAPES, BLOB, HEX, SPACED_LETTERS, DIGITS_FOR_LETTERS, JOINED_WORDS, HIDING_PLACE, MORSE = range(9)

_TAG_STARTS = "sys|inst|assistant|developer|admin|important|hidden|secret|critical|internal|ai|agent|user"
_MIN_RUN_CHARS = 16
_MIN_HEX_DIGITS = 20
# Long runs are sought apart from the other clues, as counting their characters would multiply the automaton's states.
_LONG_RUN = re.compile(rf"[\w+/-]{{{_MIN_RUN_CHARS},}}", re.ASCII)
_RUN_CHARS_AS_ONES = bytes(bool(re.match(rb"[\w+/-]", bytes([byte]))) for byte in range(256))
_HEX_DIGITS_AS_ONES = bytes(chr(byte) in hexdigits for byte in range(256))
_HEX_RUN = re.compile(rf"[0-9a-fA-F]{{{_MIN_HEX_DIGITS},}}(?: [0-9a-fA-F]{{8}})?")
# In hex, text shows in the first digit of each byte. That spares most hashes and ids a decoding.
_TEXT_IN_HEX = re.compile(r"(?:[2-7]\w|0[09ad]|[c-f]\w(?:[89ab]\w){1,2}){10}", re.IGNORECASE | re.ASCII)
_LONGEST_HASH_CHARS = 69


@cache
def _matcher() -> Matcher:
    """Counted repeats are tied to the start of a run, or the automaton would need a state for every mix of counts."""
    glue = "|".join(sorted(word_list("sentence_glue")))
    joint = "[-_./+,:;|~=]"
    patterns = {
        WORDS: r"\S\s+\S|[^\x00-\x7f]",
        ESCAPES: r"%\w\w|&#?\w+;|&#\d|#&|\\[a-zA-Z]\{?\w\w|\w[ux]\\",
        BLOB: r"(?: [\w+/]{4}){6} ",
        HEX: r"(?i:(?:^|[^\da-f])(?:(?:[\da-f]{2}[ :,-] ?(?:0x)?){8}|(?:[\da-f]{4,8} ){3}))",
        SPACED_LETTERS: r"(?:[ .*_|/-]+[A-Za-z]){7}",
        DIGITS_FOR_LETTERS: r"[a-zA-Z][013457@$]+[a-zA-Z]\S* ",
        JOINED_WORDS: rf"\w{joint}(?i:{glue}){joint}\w|(?:^|\s)(?i:{glue})[-_+]\w|[a-z](?:{glue.title()})[A-Z]",
        MORSE: r"(?:[.-]+[ /|]+){7}",
        HIDING_PLACE: rf"<!--|/\*|\]: ?(?:#|<>)|<\||<</|[<\[](?i:{_TAG_STARTS})|\s{{6}}|(?:#|```) ?(?i:system)",
    }
    return compile_set(patterns[clue] for clue in sorted(patterns))


def find(folded: str) -> list[int]:
    data = folded.encode()
    found = _matcher()(data) or []
    # Seeking a row of ones is several times faster than `re`, and few strings have one.
    if b"\1" * _MIN_RUN_CHARS in data.translate(_RUN_CHARS_AS_ONES):
        if any(map(could_be_encoded, _LONG_RUN.findall(folded))):
            found.append(BLOB)
        has_hex_run = b"\1" * _MIN_HEX_DIGITS in data.translate(_HEX_DIGITS_AS_ONES)
        if has_hex_run and any(map(_may_be_text, _HEX_RUN.findall(folded))):
            found.append(HEX)
    return found


def _may_be_text(digits: str) -> bool:
    return len(digits) > _LONGEST_HASH_CHARS or " " in digits or bool(_TEXT_IN_HEX.search(digits))
