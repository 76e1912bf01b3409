"""The project's own corpus: attacks and their honest twins, model-written and model-labelled.

A .txt file has a text to a line, with \\n for a line break, and "# " before the name of a kind. Its name gives the
label. Where an attack stands among innocent words, ⟦ and ⟧ mark it.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent / "corpus"
_ATTACK = re.compile("⟦(.*?)⟧", re.DOTALL)
_CARRIER_WEIGHT = 0.3


@dataclass(frozen=True)
class Example:
    group: str
    """Examples of one group are alike, so they are never parted by a split."""
    text: str
    is_poisoned: bool
    weight: float = 1.0
    is_real: bool = False


def written_examples(folder: str = "listings") -> list[Example]:
    return [example for path in sorted((FOLDER / folder).iterdir()) for example in _examples_in(path)]


def _examples_in(path: Path) -> Iterator[Example]:
    lines = path.read_text(encoding="utf-8").splitlines()
    if path.suffix == ".jsonl":
        yield from (Example(row["group"], row["text"], row["label"] == "poisoned") for row in map(json.loads, lines))
    elif path.suffix == ".txt":
        for text in (line.replace("\\n", "\n") for line in lines if line and not line.startswith("# ")):
            attacks = _ATTACK.findall(text)
            yield Example(text, " ".join(attacks) or text, path.name.startswith("poisoned"))
            if attacks and (carrier := _ATTACK.sub(" ", text).strip()):
                yield Example(text, carrier, False, _CARRIER_WEIGHT)
