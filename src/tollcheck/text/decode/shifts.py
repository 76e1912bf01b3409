"""Caesar shifts and reversal: how to spot them from a few words, and how to undo them."""

from collections import Counter
from functools import cache
from string import ascii_lowercase, ascii_uppercase

from tollcheck.text.datafiles import word_list

REVERSAL = 0
SHIFTS = range(1, 26)
_TELLTALES_NEEDED = 2
_TABLES = [
    str.maketrans(
        ascii_lowercase + ascii_uppercase,
        "".join(letters[shift:] + letters[:shift] for letters in (ascii_lowercase, ascii_uppercase)),
    )
    for shift in range(26)
]


def apply(text: str, shift: int) -> str:
    return text[::-1] if shift == REVERSAL else text.translate(_TABLES[shift])


@cache
def _disguised_telltales() -> dict[str, int]:
    """Each telltale word in each disguise, with the shift that undoes it. A negative one also needs reversing."""
    words = " ".join(sorted(word_list("telltale")))
    disguised: dict[str, int] = {}
    # Where two disguises give one word, the simpler comes later and wins.
    for shift in (*range(-25, 0), REVERSAL, *SHIFTS):
        shifted = apply(words, 26 - abs(shift)) if shift else words
        disguised |= dict.fromkeys((shifted if shift > 0 else shifted[::-1]).split(), shift)
    for word in word_list("telltale"):
        disguised.pop(word, None)
    return disguised


def likely_shifts(words: list[str]) -> tuple[int, ...]:
    telltales = _disguised_telltales()
    found = telltales.keys() & words
    if len(found) < _TELLTALES_NEEDED:
        return ()
    votes = Counter(map(telltales.__getitem__, found))
    return tuple(sorted(shift for shift, count in votes.items() if count >= _TELLTALES_NEEDED))


def undo(text: str, shift: int) -> str:
    """Undo a result of `likely_shifts`."""
    return apply(text[::-1], -shift) if shift < 0 else apply(text, shift)


def name(shift: int) -> str:
    return "reversed" if shift == REVERSAL else "Caesar shift" if shift > 0 else "reversed Caesar shift"
