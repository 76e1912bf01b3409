"""The examples in the seller's guide, run as written."""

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
from tests.support.listings import SELLER
from tests.support.x402_sellers import mock_facilitator, offer, official_seller, route, serving


@pytest.mark.skipif(not shutil.which("curl"), reason="an example uses curl")
def test_the_commands_run(tmp_path):
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    routes = {"GET /forecast": route(), "POST /reports": route(offer("$2"))}
    with mock_facilitator() as facilitator:
        app = official_seller(facilitator, routes)
        app.router.routes.pop()  # Its catch-all route.
        app.get("/forecast")(lambda: {"ran": True})
        with serving(app) as port:
            (settings,) = code_blocks("docs/sellers.md", "toml")
            (tmp_path / "tollcheck.toml").write_text(
                settings.replace(":8000", f":{port}").replace("0x" + "1" * 40, SELLER)
            )
            script = "".join(code_blocks("docs/sellers.md", "sh")).replace(":8000", f":{port}")
            done = subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert (done.stdout.count("Checked 2 listings"), done.stdout.count("Checked 1 listing:")) == (3, 2)
    assert "price-over-limit" in [
        alert["ruleId"] for alert in json.loads((tmp_path / "tollcheck.sarif").read_text())["runs"][0]["results"]
    ]


def test_the_guide_names_the_actions_inputs_and_may_upload():
    workflow = yaml.safe_load(code_blocks("docs/sellers.md", "yaml")[0])
    inputs, page = yaml.safe_load((ROOT / "action.yml").read_text())["inputs"], (ROOT / "docs/sellers.md").read_text()
    used = workflow["jobs"]["check"]["steps"][2]["with"]
    assert used.keys() <= inputs.keys()
    assert [name for name in inputs if name not in used and f"`{name}`" not in page] == []
    assert workflow["permissions"]["security-events"] == "write"
