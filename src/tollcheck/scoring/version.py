"""A version that changes whenever a rule, table or model does, because it is a digest of what they mean."""

import ast
import hashlib
import json
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

PACKAGE = Path(__file__).parent.parent
# All that a result is worked out from. A test holds it to the imports.
PARTS = (
    *("chains", "listing", "text", "result", "rules", "scoring", "messages/escaping.py"),
    *("catalog/rows", "catalog/live"),
)


@cache
def rules_version(package: Path = PACKAGE) -> str:
    files = {path.relative_to(package).as_posix(): path.read_bytes() for path in files_of_rules(package)}
    key = _digest([(name, hashlib.sha256(content).hexdigest()) for name, content in files.items()])
    # Parsing them would slow every start, so the outcome is kept for these very bytes.
    memo = user_cache_path("tollcheck", appauthor=False) / f"rules-{key}"
    with suppress(OSError, ValueError):
        return str(json.loads(memo.read_bytes()))
    version = _digest([(name, _meaning(name, files[name])) for name in sorted(files)])
    with suppress(OSError):
        memo.parent.mkdir(parents=True, exist_ok=True)
        memo.write_text(json.dumps(version))
    return version


def files_of_rules(package: Path) -> Iterator[Path]:
    for part in map(package.joinpath, PARTS):
        paths = [path for path in (part, *part.rglob("[!.]*")) if path.parent.name != "__pycache__" and path.is_file()]
        if not paths:
            raise FileNotFoundError(f"{part} is missing, so the rules' version cannot be worked out")
        yield from paths


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()[:12]


def _meaning(name: str, content: bytes) -> object:
    if name.endswith(".py"):
        return _logic(ast.parse(content))
    if name.endswith(".toml"):
        return tomllib.loads(content.decode())
    # Git on Windows may rewrite line endings.
    return json.loads(content) if name.endswith(".json") else content.replace(b"\r\n", b"\n")


def _logic(node: object) -> str:
    """A syntax tree without docstrings, or the empty fields and strings in which versions of Python differ."""
    if isinstance(node, list):
        kept = [one for one in node if not (isinstance(one, ast.Expr) and isinstance(one.value, ast.Constant))]
        return f"[{','.join(map(_logic, kept))}]"
    if isinstance(node, ast.JoinedStr):
        node.values = [one for one in node.values if not isinstance(one, ast.Constant) or one.value]
    if isinstance(node, ast.AST):
        fields = [f"{name}={_logic(value)}" for name, value in ast.iter_fields(node) if value not in (None, [])]
        return f"{type(node).__name__}({','.join(fields)})"
    return ascii(node)
