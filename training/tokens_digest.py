"""A digest of what the tokeniser makes of the corpus. A model stores the one that it was trained on."""

import hashlib

from tollcheck.text.detect import model
from tollcheck.text.normalize.words import tokenise
from training.examples import written_examples


def tokens_digest() -> str:
    words = [model.features(tokenise(example.text)) for example in written_examples()[::10]]
    return hashlib.sha256(ascii(words).encode()).hexdigest()[:16]
