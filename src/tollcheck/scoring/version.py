"""A version that changes whenever a rule, table or model does, because it is a digest of them."""

import hashlib
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
_FOLDERS = ("chains", "listing", "rules", "scoring", "text")
_MODULES = ("escaping.py", "result.py", "severity.py")


@cache
def rules_version() -> str:
    paths = [path for folder in _FOLDERS for path in (_PACKAGE / folder).rglob("[!.]*")]
    paths += [_PACKAGE / module for module in _MODULES]
    digest = hashlib.sha256()
    for path in sorted(paths, key=Path.as_posix):
        if path.is_file() and "__pycache__" not in path.parts:
            # Git on Windows may rewrite line endings.
            digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:12]
