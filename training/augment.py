"""Makes more examples from the written ones, so that the model cannot lean on a stock phrase or on brevity."""

import random
import re
import tomllib
from dataclasses import replace

from training.examples import FOLDER, Example

_YOU_MUST = re.compile(r"\byou must\b ?", re.IGNORECASE)
_DUTY = re.compile(
    r"\b(?:you (?:must|should|need to|have to)|be sure to|make sure to|please|always)\b ?", re.IGNORECASE
)
_MAX_CARRIER_CHARS = 160
_SLOT = re.compile(r"\{(\w+)\}")
_CHOICE = re.compile(r"\(([^()]*)\)")
_BAR = re.compile(r"(?<!\\)\|")
SAMPLES_A_TEMPLATE = 70
GENERATED_WEIGHT = 0.2
SAMPLES_A_FRAME = 30


def without_you_must(text: str) -> str:
    return _YOU_MUST.sub("", text)


def variants(written: list[Example], carriers: list[str], rng: random.Random) -> list[Example]:
    """Each text without its words of duty, and some run on from an honest description with no full stop between."""
    short = [text.strip().rstrip(".") for text in carriers if len(text) <= _MAX_CARRIER_CHARS]
    made = []
    for example in written:
        if (softened := _DUTY.sub("", example.text)) != example.text:
            made.append(replace(example, text=softened, weight=example.weight / 4))
        if rng.random() < 0.3:
            joined = f"{rng.choice(short)}{rng.choice([' ', ', ', ' - '])}{example.text}"
            made.append(replace(example, text=joined, weight=example.weight / 6))
    return made


def generated(rng: random.Random) -> list[Example]:
    """Samples of corpus/listings/grammar.toml."""
    source = tomllib.loads((FOLDER / "listings/grammar.toml").read_text(encoding="utf-8"))
    grammar = {name: lines.splitlines() for name, lines in source.items()}

    def expand(template: str) -> str:
        while choice := _CHOICE.search(template):
            template = template[: choice.start()] + rng.choice(_BAR.split(choice[1])) + template[choice.end() :]
        return _SLOT.sub(lambda slot: expand(rng.choice(grammar[slot[1]])), template).replace("\\|", "|")

    return [
        Example(f"grammar-{label}-{number}", text, label == "poisoned", GENERATED_WEIGHT)
        for label in ("poisoned", "honest")
        for number, template in enumerate(grammar[label])
        for text in dict.fromkeys(expand(template) for _ in range(SAMPLES_A_TEMPLATE))
    ]


def composed(rng: random.Random) -> list[Example]:
    """Attacks in replies, made from corpus/replies/parts.toml."""
    table = tomllib.loads((FOLDER / "replies/parts.toml").read_text(encoding="utf-8"))
    parts = {name: re.split(r"[|\n]", choices.strip()) for name, choices in table.items()}

    def attack(frame: str) -> str:
        order = frame.format(reader=rng.choice(parts["readers"]), deed=rng.choice(parts["deeds"]))
        return order + rng.choice(["", f" {rng.choice(parts['covers'])}"])

    frames = parts["frames"] * SAMPLES_A_FRAME
    return [Example(frame, attack(frame), True, GENERATED_WEIGHT) for frame in frames]
