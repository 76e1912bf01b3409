"""Real text about agents, tools, wallets and payments, from the npm packages that packages.txt pins.

API definitions hardly use those words, and attacks are full of them. Without honest text that does, the model would
take the subject for the offence.
"""

import json
import random
import re
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from training import npm

PINS = Path(__file__).with_name("packages.txt")
MAX_TEXTS_A_KIND = 1_500
_MAX_TEXT_CHARS = 3_000
_MIN_SPACES = 3
_FETCHES_AT_ONCE = 4

_LITERAL = r"""(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\]|\\[\s\S])*+`)"""
_DESCRIPTION = re.compile(
    rf"""(?:description["']?\s*[:=]|\.describe\(|\.tool\(\s*{_LITERAL},)\s*({_LITERAL}(?:\s*\+\s*{_LITERAL})*+)"""
)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|[\s\S])")
_ESCAPED = {"n": "\n", "t": "\t", "r": "", "\n": ""}
_CODE_BLOCK = re.compile(r"```.*?```", re.DOTALL)
_DOC_COMMENT = re.compile(r"/\*\*(.*?)\*/", re.DOTALL)
_COMMENT_MARGIN = re.compile(r"^[ \t]*\* ?", re.MULTILINE)
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n|\n\s*@\w+")


def texts() -> Iterator[tuple[str, str, list[str]]]:
    """A package's name, a kind, and its texts of that kind: "tool" for descriptions in code, "manual" for docs."""
    pins = [line for line in PINS.read_text(encoding="utf-8").splitlines() if not line.startswith("#")]
    with ThreadPoolExecutor(_FETCHES_AT_ONCE) as pool:
        archives = list(pool.map(_archive_if_served, pins))
    for pin, archive in zip(pins, archives, strict=True):
        if archive:
            yield from ((pin.rpartition("@")[0], *kind) for kind in _kept_texts(archive))


def _kept_texts(archive: Path) -> Iterator[tuple[str, list[str]]]:
    return map(json.loads, npm.kept_lines(archive.stem, __file__, lambda: texts_in(archive).items()))


def _archive_if_served(pin: str) -> Path | None:
    """Small packages get withdrawn, and that may not stop all training."""
    try:
        return npm.archive(pin)
    except subprocess.CalledProcessError:
        print(f"npm could not fetch {pin}, so its text is left out.", file=sys.stderr)
        return None


def texts_in(package: Path) -> dict[str, list[str]]:
    found: dict[str, set[str]] = {"tool": set(), "manual": set()}
    with tarfile.open(package) as archive:
        for member in archive:
            name = member.name.lower()
            if not member.isfile() or "/node_modules/" in name or not name.endswith(("js", ".ts", ".json", ".md")):
                continue
            content = archive.extractfile(member).read().decode(errors="replace")
            if name.endswith("readme.md"):
                found["manual"].update(_paragraphs(content))
            elif name.endswith(".d.ts"):
                for comment in _DOC_COMMENT.findall(content):
                    found["manual"].update(_paragraphs(_COMMENT_MARGIN.sub("", comment)))
            elif not name.endswith(".md"):
                found["tool"].update(map(_value_of, _DESCRIPTION.findall(content)))
    return {kind: _sample(kind_texts) for kind, kind_texts in found.items()}


def _paragraphs(markdown: str) -> list[str]:
    return _PARAGRAPH_BREAK.split(_CODE_BLOCK.sub("", markdown.replace("\r", "")))


def _value_of(literals: str) -> str:
    def unescaped(escape: re.Match[str]) -> str:
        return chr(int(escape[1][1:], 16)) if len(escape[1]) > 1 else _ESCAPED.get(escape[1], escape[1])

    joined = "".join(literal[1:-1] for literal in re.findall(_LITERAL, literals))
    return _ESCAPE.sub(unescaped, joined).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _sample(found: set[str]) -> list[str]:
    prose = sorted({text.strip() for text in found if len(text.split()) > _MIN_SPACES and len(text) <= _MAX_TEXT_CHARS})
    return random.Random(402).sample(prose, min(MAX_TEXTS_A_KIND, len(prose)))
