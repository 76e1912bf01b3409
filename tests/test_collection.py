"""CI's workers each collect the tests for themselves, and run none unless their lists agree."""

import os
import subprocess
import sys

from tests.support.command import ROOT


def collected(hash_seed):
    command = [sys.executable, "-m", "pytest", "--collect-only", "--quiet", "-p", "no:cacheprovider"]
    environment = os.environ | {"PYTHONHASHSEED": hash_seed}
    listed = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, check=True)
    return [line for line in listed.stdout.splitlines() if line.startswith("tests/")]


def test_no_test_is_named_after_the_clock_chance_or_the_order_of_a_set():
    first, second = collected("1"), collected("2")
    assert any(__name__.replace(".", "/") in name for name in first)
    assert first == second
