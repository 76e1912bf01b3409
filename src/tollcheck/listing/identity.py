"""A listing's id, and the keys by which text of any size is indexed. Stored catalogs depend on both."""

import hashlib
import json

_canonical = json.JSONEncoder(sort_keys=True).encode


def identify(*identity: str | None) -> str:
    """Stored catalogs, baselines and links hold these ids, so the recipe may never change."""
    return key_of(*identity)


def key_of(*parts: object) -> str:
    """32 characters that stand for any JSON values."""
    return hashlib.sha256(_canonical(parts).encode()).hexdigest()[:32]
