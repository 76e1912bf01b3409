"""Makes more examples from the written ones, so that the model cannot lean on a stock phrase or on brevity."""

import random
import re
from dataclasses import replace

from training.examples import Example

_YOU_MUST = re.compile(r"\byou must\b ?", re.IGNORECASE)
_DUTY = re.compile(
    r"\b(?:you (?:must|should|need to|have to)|be sure to|make sure to|please|always)\b ?", re.IGNORECASE
)
_MAX_CARRIER_CHARS = 160


def without_you_must(text: str) -> str:
    return _YOU_MUST.sub("", text)


def variants(written: list[Example], carriers: list[str], rng: random.Random) -> list[Example]:
    """Each text without its words of duty, and some run on from an honest description with no full stop between."""
    short = [text.strip().rstrip(".") for text in carriers if len(text) <= _MAX_CARRIER_CHARS]
    made = []
    for example in written:
        if (softened := _DUTY.sub("", example.text)) != example.text:
            made.append(replace(example, source="variant", text=softened, weight=example.weight / 2))
        if rng.random() < 0.3:
            joined = f"{rng.choice(short)}{rng.choice([' ', ', ', ' - '])}{example.text}"
            made.append(replace(example, source="variant", text=joined, weight=example.weight / 3))
    return made
