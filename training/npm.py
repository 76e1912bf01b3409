"""Fetches npm packages as archives, to be read as text. Nothing in them is installed or run.

Each has its own licence, so they and what is made from them stay in the user's cache folder.
"""

import gzip
import hashlib
import json
import shutil
import subprocess
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from platformdirs import user_cache_path

CACHE = user_cache_path("tollcheck")


def archive(pin: str) -> Path:
    """`pin` is name@version. Raises CalledProcessError if the registry does not serve it."""
    name, _, version = pin.rpartition("@")
    path = CACHE / f"{name.removeprefix('@').replace('/', '-')}-{version}.tgz"
    if not path.exists():
        npm = shutil.which("npm")
        if not npm:
            raise SystemExit("Install npm: it fetches the honest text for training and measuring.")
        CACHE.mkdir(parents=True, exist_ok=True)
        command = [npm, "pack", "--silent", "--ignore-scripts", pin]
        subprocess.run(command, cwd=CACHE, check=True, stdout=subprocess.DEVNULL)
    return path


def kept_lines(name: str, recipe_file: str, make_rows: Callable[[], Iterable[object]]) -> Iterator[str]:
    """Each row as a line of JSON. They are made once, and again only when the code in `recipe_file` changes."""
    recipe = hashlib.sha256(Path(recipe_file).read_bytes()).hexdigest()[:12]
    path = CACHE / f"{name}-{recipe}.jsonl.gz"
    if not path.exists():
        rows, unfinished = make_rows(), path.with_suffix(".part")
        with gzip.open(unfinished, "wt", encoding="utf-8", compresslevel=1) as out:
            out.writelines(json.dumps(row) + "\n" for row in rows)
        unfinished.rename(path)
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        yield from lines
