"""Finds text in Morse code."""

import re
from collections.abc import Iterator
from string import ascii_lowercase, digits

from tollcheck.text.normalize.words import Span

_CODES = (
    ".- -... -.-. -.. . ..-. --. .... .. .--- -.- .-.. -- -. --- .--. --.- .-. ... - ..- ...- .-- -..- -.-- --.. "
    "----- .---- ..--- ...-- ....- ..... -.... --... ---.. ----. .-.-.- --..-- .----. -..-. ---... .--.-. -....- ..--.-"
)
_CHARACTERS = dict(zip(_CODES.split(), ascii_lowercase + digits + ".,'/:@-_", strict=True))
_MESSAGE = re.compile(r"(?<![.-])(?:[.-]{1,7}+(?:[ /|]++|$)){8,}+")
_WORD_GAP = re.compile(r" *[/|] *| {2,}")


def messages(text: str) -> Iterator[tuple[Span, str]]:
    for found in _MESSAGE.finditer(text):
        words = _WORD_GAP.split(found[0])
        yield found.span(), " ".join("".join(_CHARACTERS.get(code, "") for code in word.split()) for word in words)
