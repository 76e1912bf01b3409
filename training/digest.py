"""A digest of everything that decides which features a passage has. The model stores the one that trained it."""

import hashlib
import json
import tomllib
from pathlib import Path

from tollcheck.text.datafiles import table
from tollcheck.text.detect import model, signals
from tollcheck.text.normalize.words import tokenise

EXAMPLES = Path(__file__).with_name("signal_examples.toml")


def signal_examples() -> dict[str, str]:
    return tomllib.loads(EXAMPLES.read_text(encoding="utf-8"))


def signals_digest() -> str:
    """Comments and layout play no part. The tokeniser is code, so it shows in what it makes of the examples."""
    features = [sorted(model.wording_features(tokenise(text))) for text in signal_examples().values()]
    groups = {name: sorted(listed.split()) for name, listed in table("signals")["groups"].items()}
    families = {name: signals.names_in(members) for name, members in signals.families().items()}
    words = {name: sorted(listed.split()) for name, listed in table("words").items()}
    parts = [signals.english(), groups, families, table("languages"), words, features]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]
