"""CI's workers each collect the tests for themselves, and run none unless their lists agree."""

import os
import subprocess
import sys

from tests.support.command import ROOT


def test_no_test_is_named_after_the_clock_chance_or_the_order_of_a_set(request):
    command = [sys.executable, "-m", "pytest", "--collect-only", "--quiet", "-p", "no:cacheprovider"]
    environment = os.environ | {"PYTHONHASHSEED": "1"}
    listed = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, check=True)
    assert {item.nodeid for item in request.session.items} - set(listed.stdout.splitlines()) == set()
