"""Runs the real `tollcheck` command."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent.parent
SHARED = ROOT.parent / "shared"
COMMAND = [sys.executable, "-m", "tollcheck"]

needs_shared_data = pytest.mark.skipif(not (SHARED / "data").is_dir(), reason="the outside data is not in ../shared")


@dataclass
class Run:
    code: int
    out: str
    err: str

    @property
    def results(self):
        """The output of `--format jsonl`."""
        return [json.loads(line) for line in self.out.splitlines()]


def tollcheck(*arguments, stdin=b"", env=None, cwd=None):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], input=stdin, capture_output=True, env=os.environ | (env or {}), cwd=cwd
    )
    run = Run(done.returncode, done.stdout.decode(), done.stderr.decode())
    assert "Traceback" not in run.err, run.err
    return run
