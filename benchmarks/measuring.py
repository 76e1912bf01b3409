"""What the benchmarks share: the synthetic catalog, and the cost of a command."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

SHARED = Path(__file__).resolve().parent.parent.parent / "shared"
TOLLCHECK = [sys.executable, "-m", "tollcheck"]


class Cost(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    """Of the command and all its worker processes."""
    peak_mb: float
    """The most that they held together, with shared pages counted once."""


def grow_catalog(size: int, path: Path) -> Path:
    tool = SHARED / "tools" / "grow_catalog.py"
    if not tool.exists():
        sys.exit(f"The benchmark needs {tool} and the captures that it reads.")
    with path.open("wb") as out:
        subprocess.run([sys.executable, tool, str(size)], stdout=out, check=True)
    return path


def cost_of(*command: str | Path, env: dict[str, str] | None = None) -> Cost:
    """Linux only, since it samples memory from /proc."""
    with tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors, env=os.environ | (env or {}))
        done, samples = threading.Event(), [0]

        def sample() -> None:
            while not done.wait(0.05):
                samples.append(_tree_kb(process.pid))

        threading.Thread(target=sample, daemon=True).start()
        _, status, usage = os.wait4(process.pid, 0)
        wall_seconds = time.perf_counter() - started
        done.set()
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            errors.seek(0)
            sys.exit(f"{command} exited {process.returncode}: {errors.read().decode()}")
    return Cost(wall_seconds, usage.ru_utime + usage.ru_stime, max(samples) / 1024)


def cost_of_check(path: Path) -> Cost:
    return cost_of(*TOLLCHECK, "check", path, "--format", "jsonl", "--fail-on", "never")


def parsing_seconds(path: Path) -> float:
    """CPU time of calling `json.loads` on each line. Reading the file is left out."""
    seconds = 0.0
    with path.open(encoding="utf-8") as file:
        while lines := file.readlines(8 << 20):
            started = time.process_time()
            for line in lines:
                json.loads(line)
            seconds += time.process_time() - started
    return seconds


def _tree_kb(pid: int) -> int:
    with suppress(OSError, IndexError):
        own = int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0])
        children = [
            child for task in Path(f"/proc/{pid}/task").iterdir() for child in (task / "children").read_text().split()
        ]
        return own + sum(_tree_kb(int(child)) for child in children)
    return 0


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for cells in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(cells)} |")
    print(flush=True)
