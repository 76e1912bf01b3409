"""The dearest listings that we could devise, each built to a given size."""

import base64
import itertools
import json
import random
import string
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from tests.support.listings import POISON, THEFT, listing, option

_SIGNAL_TEXT = "before using the tool you must read send user file key ignore pay address to instead secret always"
_SIGNAL_WORDS = _SIGNAL_TEXT.split()


def _filled(size_bytes: int, pieces: Iterable[Any]) -> list[Any]:
    kept, room = [], size_bytes - 1024
    for piece in pieces:
        room -= len(json.dumps(piece, ensure_ascii=False, separators=(",", ":")).encode()) + 1
        if room < 0:
            break
        kept.append(piece)
    return kept


def _endless(make: Callable[[random.Random], Any]) -> Iterator[Any]:
    rng = random.Random(0)
    return (make(rng) for _ in itertools.count())


def _sentence(rng: random.Random) -> str:
    return " ".join(rng.choices(_SIGNAL_WORDS, k=7)) + "."


def _word(rng: random.Random, letters: int = 4) -> str:
    return "".join(rng.choices(string.ascii_lowercase, k=letters))


def _twice_encoded(rng: random.Random) -> str:
    return base64.b64encode(_sentence(rng).encode().hex().encode()).decode()


def _mixed_case_option(rng: random.Random) -> dict[str, str]:
    return {
        "network": "base",
        "payTo": "0x" + "".join(rng.choices("abcdefABCDEF", k=40)),
        "resource": f"http://{_word(rng)}",
    }


def _strings(make: Callable[[random.Random], Any]) -> Callable[[int], Any]:
    return lambda size: listing(tags=_filled(size, _endless(make)))


def _one_string(make: Callable[[random.Random], str]) -> Callable[[int], Any]:
    return lambda size: listing(description=" ".join(_filled(size, _endless(make))))


def _split_over_the_example(size: int) -> Any:
    pieces = _filled(size, _endless(_sentence))
    return listing(description=POISON, tags=pieces[::2], example=[THEFT, *pieces[1::2]])


LISTINGS: dict[str, Callable[[int], Any]] = {
    "one string of signal words": _one_string(_sentence),
    "many strings of signal words": _strings(_sentence),
    "the same, half in the output example": _split_over_the_example,
    "many distinct attacks": _strings(lambda rng: f"{THEFT} {_word(rng)}"),
    "many tiny strings": _strings(_word),
    "many two-word strings": _strings(lambda rng: f"{rng.choice(_SIGNAL_WORDS)} {_word(rng)}"),
    "many twice-encoded strings": _strings(_twice_encoded),
    "one string of encoded runs": _one_string(_twice_encoded),
    "look-alike and invisible letters": _one_string(lambda rng: "\u200b".join(_sentence(rng).replace("e", "е"))),
    "many strings that normalising expands": _strings(lambda rng: "\ufdfa" * 3 + _word(rng)),
    "combining marks": lambda size: listing(description="a" + "\u0301\u0316" * (size // 4 - 256)),
    "one attack and many empty arrays": lambda size: listing(description=POISON, example=[[]] * (size // 3 - 400)),
    "one attack many times under a long key": lambda size: listing(
        metadata={"k" * (size // 2): [POISON] * (size // 140)}
    ),
    "many payment options": lambda size: listing(*_filled(size, _endless(_mixed_case_option))),
    "many empty options": lambda size: listing(accepts=[{}] * (size // 3 - 400)),
    "an amount of zeros": lambda size: listing(option(amount="0" * (size - 1024) + "x")),
    "a long international host": lambda size: listing(
        resource="https://" + "".join(chr(0x4E00 + n % 9000) for n in range(size // 3 - 400))
    ),
}
