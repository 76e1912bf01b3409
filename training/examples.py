"""The project's own corpus: attacks and their honest twins, model-written and model-labelled."""

import json
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent / "corpus"
WRITTEN_WEIGHT = 2.0


@dataclass(frozen=True)
class Example:
    group: str
    """Examples of one group are alike, so they are never parted by a split."""
    source: str
    text: str
    is_poisoned: bool
    weight: float = 1.0


def written_examples() -> list[Example]:
    return [
        Example(row["group"], path.stem.split("-")[0], row["text"], row["label"] == "poisoned", WRITTEN_WEIGHT)
        for path in sorted(FOLDER.glob("*.jsonl"))
        for row in map(json.loads, path.read_text(encoding="utf-8").splitlines())
    ]
