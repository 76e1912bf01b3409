"""A listing's id, and the keys by which text of any size is indexed. Stored catalogs depend on both."""

import hashlib
import json


def identify(*identity: str | None) -> str:
    """Stored catalogs, baselines and links hold these ids, so the recipe may never change."""
    return hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:32]


def key_of(*parts: object) -> str:
    """32 characters that stand for any JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]
