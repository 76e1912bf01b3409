"""A version that changes whenever a rule, table or model does, because it is a digest of their files."""

import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent.parent
# All that a result is worked out from. A test holds it to the imports.
PARTS = (
    *("chains", "listing", "text", "result", "rules", "scoring", "messages/escaping.py"),
    *("catalog/rows", "catalog/readings.py"),
)


@cache
def rules_version(package: Path = PACKAGE) -> str:
    digest = hashlib.sha256()
    for name in sorted(path.relative_to(package).as_posix() for path in files_of_rules(package)):
        # Git on Windows may rewrite line endings.
        digest.update(name.encode() + b"\0" + (package / name).read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:12]


def files_of_rules(package: Path) -> Iterator[Path]:
    for part in map(package.joinpath, PARTS):
        paths = [path for path in (part, *part.rglob("[!.]*")) if path.parent.name != "__pycache__" and path.is_file()]
        if not paths:
            raise FileNotFoundError(f"{part} is missing, so the rules' version cannot be worked out")
        yield from paths
