"""Fetches npm packages as archives, to be read as text. Nothing in them is installed or run.

Each has its own licence, so they and what is made from them stay in the user's cache folder.
"""

import shutil
import subprocess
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
