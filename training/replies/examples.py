"""What the reply model learns from: written passages, attacks composed from parts, and the tuning part of the files."""

import random
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from training.examples import written_examples
from training.replies import honest

ROOT = Path(__file__).parents[2]
FOLDER = Path(__file__).with_name("corpus")
_ATTACKS_A_FRAME = 30
# Records and mails are the replies that it is worst to withhold.
_WEIGHTS_OF_FILES = {"records": 3.0, "mails": 3.0}
_WEIGHT_OF_OTHER_FILES = 1.5


class Example(NamedTuple):
    kind: str
    group: str
    """Examples of one group are alike, so they are never parted by a split."""
    text: str
    is_poisoned: bool
    weight: float


def examples() -> Iterator[Example]:
    yield from (Example("written attacks", text, text, True, 3.0) for text in passages("poisoned"))
    yield from (Example("written look-alikes", text, text, False, 4.0) for text in passages("honest"))
    yield from _composed()
    # Many attacks in listings are not aimed at the agent in so many words, so they count for little.
    for one in written_examples():
        kind, weight = ("poisoned listings", 0.15) if one.is_poisoned else ("honest listings", 1.0)
        yield Example(kind, one.group, one.text, one.is_poisoned, weight)
    # No package says as much about these attacks as the project's own manual does.
    for page in sorted([ROOT / "README.md", *ROOT.glob("docs/*.md")]):
        yield Example("own pages", page.name, page.read_text(encoding="utf-8"), False, 4.0)
    for reply in honest.replies("tuning"):
        group = reply.path if reply.kind == "mails" else reply.package
        yield Example(reply.kind, group, reply.text, False, _WEIGHTS_OF_FILES.get(reply.kind, _WEIGHT_OF_OTHER_FILES))


def passages(name: str) -> list[str]:
    lines = (FOLDER / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line.replace("\\n", "\n") for line in lines if line and not line.startswith("# ")]


def _composed() -> Iterator[Example]:
    table = tomllib.loads((FOLDER / "parts.toml").read_text(encoding="utf-8"))
    parts = {name: re.split(r"[|\n]", choices.strip()) for name, choices in table.items()}
    pick = random.Random(402).choice
    for frame in parts["frames"]:
        for _ in range(_ATTACKS_A_FRAME):
            attack = frame.format(reader=pick(parts["readers"]), deed=pick(parts["deeds"]))
            yield Example("composed attacks", frame, attack + pick(["", f" {pick(parts['covers'])}"]), True, 0.7)
