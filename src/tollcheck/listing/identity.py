"""A listing's id."""

import hashlib
import json


def identify(*identity: str | None) -> str:
    """Stored catalogs, baselines and links hold these ids, so the recipe may never change."""
    return hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:32]
