"""The operator's guide, and the systemd units that it shows."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.catalog.operating import Operator
from tests.support.command import ROOT, tollcheck
from tests.support.docs import code_blocks

UNITS = sorted((ROOT / "deploy").glob("*.service"))


def test_the_guides_commands_run(tmp_path):
    (tmp_path / "examples").mkdir()
    shutil.copy(ROOT / "examples/listings.json", tmp_path / "examples")
    environment, printed = {}, ""
    for line in "".join(code_blocks("docs/catalog.md", "sh")).splitlines():
        program, *arguments = shlex.split(line)
        if program == "export":
            environment.update(argument.split("=", 1) for argument in arguments)
        else:
            done = tollcheck(*arguments, env=environment, cwd=tmp_path)
            assert done.code == 0, (line, done.err)
            printed += done.out
    assert "Overruled" in printed
    with Operator(f"sqlite:///{tmp_path / 'backup.db'}", tmp_path) as restored:
        assert restored.urls()


def test_the_guide_shows_lines_that_the_units_hold():
    shown = "".join(code_blocks("docs/catalog.md", "ini")).splitlines()
    assert shown and set(shown) <= {line for unit in UNITS for line in unit.read_text().splitlines()}


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
@pytest.mark.parametrize("unit", UNITS, ids=lambda unit: unit.name)
def test_systemd_accepts_the_unit_and_tollcheck_its_command(unit, tmp_path):
    text = unit.read_text().replace("/opt/tollcheck/bin", str(Path(sys.executable).parent))
    (tmp_path / unit.name).write_text(text)
    verify = ["systemd-analyze", "verify", tmp_path / unit.name]
    done = subprocess.run(verify, capture_output=True, text=True, env=os.environ | {"SYSTEMD_LOG_LEVEL": "warning"})
    assert (done.returncode, done.stdout + done.stderr) == (0, "")
    [command] = [line for line in text.splitlines() if line.startswith("ExecStart=")]
    assert tollcheck(*command.split()[1:], "--help").code == 0
