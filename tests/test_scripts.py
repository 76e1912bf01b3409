"""The shell scripts set up their environment from any requirements file that they name."""

import re
import shutil
import subprocess
import venv
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).parents[1] / "scripts"
REQUIREMENTS = sorted(
    {name for path in SCRIPTS.iterdir() for name in re.findall(r"(?m)^prepare (\S+)$", path.read_text())}
)


@pytest.mark.parametrize("name", REQUIREMENTS)
def test_packages_are_installed_once_and_again_when_their_pins_change(name, tmp_path):
    shutil.copytree(SCRIPTS, tmp_path / "scripts")
    venv.create(tmp_path / ".venv")
    pip, pins = tmp_path / ".venv/bin/pip", tmp_path / name
    pip.write_text("#!/bin/sh\n")
    pip.chmod(0o755)
    pins.parent.mkdir(exist_ok=True)
    for path in (pins, tmp_path / "requirements.txt", tmp_path / "pyproject.toml"):
        path.touch()

    def installs():
        command = ["bash", "-euc", f"source scripts/environment.sh; prepare {name}"]
        return "Installing" in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr

    assert [installs(), installs()] == [True, False]
    pins.write_text("numpy==2\n")
    assert installs()
