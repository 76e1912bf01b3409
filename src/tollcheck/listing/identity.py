"""A listing's id, and the keys by which text of any size is indexed. Stored catalogs depend on both."""

import hashlib
import json
from json.encoder import encode_basestring_ascii

_canonical = json.JSONEncoder(sort_keys=True).encode


def identify(*identity: str | None) -> str:
    """Stored catalogs, baselines and links hold these ids, so the recipe may never change."""
    # The same as `key_of`, without an encoder's set-up for each listing.
    parts = ["null" if part is None else encode_basestring_ascii(part) for part in identity]
    return _digest(f"[{', '.join(parts)}]")


def key_of(*parts: object) -> str:
    """32 characters that stand for any JSON values."""
    return _digest(_canonical(parts))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
