"""Reduces look-alike, accented, full-width and invisible characters to what a model reads in them."""

import re
import unicodedata
from functools import lru_cache

_MAX_EXPANSION_CHARS = 4
_TAG_OFFSET = 0xE0000

# Russian is folded too, and so is its lexicon: both cases of a Cyrillic letter must give the same Latin one.
_LOOK_ALIKES = {
    "a": "аАαΑɑᎪꓮ",
    "b": "вВьЬΒβᏴꓐ",
    "c": "сСϲϹςᏟꓚ",
    "d": "ԁԀᎠꓓ",
    "e": "еЕєЄεΕҽᎬꓰ",
    "f": "ϜꓝꞘ",
    "g": "ɡցԍԌᏀꓖ",
    "h": "нНһҺΗհᎻꓧ",
    "i": "іІιΙıɩӀᎥꓲ",
    "j": "јЈϳͿȷᎫꓙ",
    "k": "кКκΚᏦꓗ",
    "l": "ӏǀᏞꓡ",
    "m": "мМΜᎷꓟ",
    "n": "пПηΝոռꓠ",
    "o": "оОοΟσօՕꓳ",
    "p": "рРρΡᏢꓑ",
    "q": "ԛԚզ",
    "r": "гГᎡꓣ",
    "s": "ѕЅՏᏚꓢ",
    "t": "тТτΤᎢꓔ",
    "u": "υμսՍꓴ",
    "v": "νѵѴᏙꓦ",
    "w": "ԝԜωѡաᎳꓪ",
    "x": "хХχΧꓫ",
    "y": "уУүҮγΥꓬ",
    "z": "ΖᏃꓜ",
    "'": "‘’ʼ´′",
    '"': "“”„«»「」『』",
    "-": "‐‑‒–—―−",
    ",": "、،",
    ".": "。।۔",
    " ": "\u2800\u3164\uffa0\u115f\u1160",
}
_PLAIN = {odd: plain.upper() if odd.isupper() else plain for plain, odds in _LOOK_ALIKES.items() for odd in odds}
_LATIN_LETTER_NAME = re.compile(
    r"(?:LATIN (?:\w+ )?LETTER (?:SMALL CAPITAL )?|INDICATOR SYMBOL LETTER )(\w)(?: WITH .*)?$"
)
_DECOMPOSED_SYLLABLE = re.compile("[\u1100-\u1112][\u1161-\u1175][\u11a8-\u11c2]?|[\u3041-\u30ff][\u3099\u309a]")
_UNSEEN_CATEGORIES = frozenset({"Cc", "Cf", "Cs", "Mn", "Me"})
# Folding is slow, so long stretches of plain ASCII are stepped over.
_UNUSUAL = re.compile(r"[^ -~][^ -~]*+(?:[ -~]{1,12}+[^ -~]++)*+")
_VOICING_MARKS = "\u3099\u309a"


@lru_cache(maxsize=20_000)
def _fold_char(char: str) -> str:
    if char in _PLAIN:
        return _PLAIN[char]
    if char.isspace():
        return " "
    if 0x20 <= ord(char) - _TAG_OFFSET < 0x7F:
        return chr(ord(char) - _TAG_OFFSET)
    parts = unicodedata.normalize("NFKD", char)
    if len(parts) > _MAX_EXPANSION_CHARS:
        return char
    if parts == char and not char.isascii() and (letter := _LATIN_LETTER_NAME.search(unicodedata.name(char, ""))):
        return letter[1].lower()
    seen = (c for c in parts if c in _VOICING_MARKS or unicodedata.category(c) not in _UNSEEN_CATEGORIES)
    return unicodedata.normalize("NFC", "".join(_PLAIN.get(c, c) for c in seen))


def _fold_run(run: re.Match[str]) -> str:
    folded = "".join(map(_fold_char, run[0]))
    return folded if folded.isascii() else _DECOMPOSED_SYLLABLE.sub(_compose, folded)


def _compose(syllable: re.Match[str]) -> str:
    return unicodedata.normalize("NFC", syllable[0])


def fold(text: str) -> str:
    """Case is kept. It goes character by character, as normalising a whole string is quadratic in stacked marks."""
    if text.isascii() and text.isprintable():
        return text
    if text.isascii() and (spaced := text.replace("\n", " ")).isprintable():
        return spaced
    return _UNUSUAL.sub(_fold_run, text)
