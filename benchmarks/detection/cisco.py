"""The peer that the benchmarks run beside Tollcheck: the offline rules of cisco-ai-mcp-scanner."""

import json
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from training.npm import CACHE

PACKAGES = ("cisco-ai-mcp-scanner==4.8.7", "yara-python==4.5.4")


class YaraRun(NamedTuple):
    flags: list[bool]
    cpu_seconds: float


def run(cases: Iterable[Iterable[str]]) -> YaraRun:
    """A case is flagged when one of its texts is. The first call installs the packages in the user's cache folder."""
    folder = CACHE / "-".join([*PACKAGES, sys.implementation.cache_tag])
    if not folder.exists():
        install = ["pip", "install", "--quiet", "--no-deps", "--target", str(folder), *PACKAGES]
        subprocess.run([sys.executable, "-m", *install], check=True)
    command = [sys.executable, "-I", str(Path(__file__).with_name("run_yara.py")), str(folder)]
    lines = "".join(json.dumps(list(case)) + "\n" for case in cases)
    return YaraRun(*json.loads(subprocess.check_output(command, input=lines, text=True)))
