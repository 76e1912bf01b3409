"""Files of real packages, which stand in for honest replies. They stay in the user's cache folder.

Nothing in the packages is installed or run. Their text is presumed honest: nobody has labelled it.
"""

import gzip
import io
import json
import random
import re
import subprocess
import sys
import tarfile
import tomllib
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from training import npm

SOURCES = Path(__file__).with_name("reply_sources.toml")
AGENT_PACKAGES = SOURCES.with_name("packages.txt")
PARTS = ("tuning", "held_out")
MAX_REPLY_BYTES = 128 * 1024
_MIN_REPLY_BYTES = 200
_MAX_FILES = {"mails": 3000, "skill files": 300, "articles": 300}
_MAX_FILES_OF_OTHER_KINDS = 400
_KINDS_IN_AGENT_PACKAGES = {
    "READMEs": r"(?i)^[^/]+/readme\.md$",
    "skill files": r"(?i)/skill\.md$",
    "articles": r"(?i)/docs?/.*\.mdx?$",
}


class Reply(NamedTuple):
    kind: str
    package: str
    path: str
    text: str


def replies(part: str) -> list[Reply]:
    """Those of one of `PARTS`. A text that several files hold counts once."""
    found: dict[str, Reply] = {}
    for package, kinds in _wanted(part).items():
        name = f"replies-{re.sub(r'[^a-z0-9.]+', '-', package)}-{zlib.crc32(repr(kinds).encode()):x}"
        try:
            lines = npm.kept_lines(name, __file__, lambda package=package, kinds=kinds: _sample(package, kinds))
            found |= {reply.text: reply for reply in (Reply(*json.loads(line)) for line in lines)}
        except subprocess.CalledProcessError:
            print(f"{package} could not be fetched, so its files are left out.", file=sys.stderr)
    return list(found.values())


def _wanted(part: str) -> dict[str, dict[str, str]]:
    """For each package, the pattern of the paths of each kind."""
    wanted: dict[str, dict[str, str]] = {}
    for source in tomllib.loads(SOURCES.read_text(encoding="utf-8"))["source"]:
        for package in source.get(part, ()):
            wanted.setdefault(package, {})[source["kind"]] = source["files"]
    for pin in AGENT_PACKAGES.read_text(encoding="utf-8").splitlines():
        publisher = re.split(r"/|(?<=.)@", pin)[0]
        if pin and not pin.startswith("#") and PARTS[zlib.crc32(publisher.encode()) % 2] == part:
            wanted[pin] = _KINDS_IN_AGENT_PACKAGES
    return wanted


def _sample(package: str, kinds: dict[str, str]) -> list[Reply]:
    by_kind: dict[str, list[Reply]] = {kind: [] for kind in kinds}
    for reply in _files(package, kinds):
        by_kind[reply.kind].append(reply)
    sample = []
    for kind, files in by_kind.items():
        count = min(len(files), _MAX_FILES.get(kind, _MAX_FILES_OF_OTHER_KINDS))
        sample += random.Random(402).sample(sorted(files), count)
    return sample


def _files(package: str, kinds: dict[str, str]) -> Iterator[Reply]:
    with tarfile.open(npm.archive(package)) if "@" in package else _debian_archive(package) as archive:
        for member in archive:
            kind = next((kind for kind, paths in kinds.items() if re.search(paths, member.name)), None)
            if kind and member.isfile() and member.size >= _MIN_REPLY_BYTES:
                content = archive.extractfile(member).read()
                content = gzip.decompress(content) if member.name.endswith(".gz") else content
                yield Reply(kind, package, member.name, content[:MAX_REPLY_BYTES].decode(errors="replace"))


def _debian_archive(name: str) -> tarfile.TarFile:
    npm.CACHE.mkdir(parents=True, exist_ok=True)
    if not any(npm.CACHE.glob(f"{name}_*.deb")):
        subprocess.run(["apt-get", "download", "-qq", name], cwd=npm.CACHE, check=True)
    files = subprocess.check_output(["dpkg-deb", "--fsys-tarfile", max(npm.CACHE.glob(f"{name}_*.deb"))])
    return tarfile.open(fileobj=io.BytesIO(files))
