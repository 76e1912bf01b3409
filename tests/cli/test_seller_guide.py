"""The examples in the seller's guide and in the page on results, run as written."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support.command import ROOT
from tests.support.docs import code_blocks
from tests.support.listings import POISON, listing
from tests.support.x402_sellers import mock_facilitator, official_seller, route, serving


@pytest.mark.skipif(not shutil.which("curl"), reason="an example uses curl")
def test_the_commands_run(tmp_path):
    (tmp_path / "listing.json").write_text(json.dumps(listing(description=POISON)))
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    with mock_facilitator() as facilitator, serving(official_seller(facilitator, {"POST /forecast": route()})) as port:
        script = "".join(code_blocks("docs/sellers.md", "sh")).replace(":8000", f":{port}")
        done = subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("Checked 1 listing") == 4
    assert json.loads((tmp_path / "tollcheck.sarif").read_text())["runs"][0]["results"]


def test_the_workflow_names_the_actions_inputs():
    _, workflow = map(yaml.safe_load, code_blocks("docs/sellers.md", "yaml"))
    assert workflow[0]["with"].keys() == yaml.safe_load((ROOT / "action.yml").read_text())["inputs"].keys()


def test_the_library_example_runs_and_every_field_is_documented():
    (example,) = code_blocks("docs/results.md", "python")
    names = {}
    exec(example, names)
    fields = names["result"].to_dict()
    page = (ROOT / "docs/results.md").read_text("utf-8")
    assert [field for field in (*fields, *fields["findings"][0]) if f"`{field}`" not in page] == []
