"""Schemathesis calls the API from its own OpenAPI schema."""

import subprocess
import sys

from tests.support.listings import POISON, THEFT, URL, listing, option
from tests.support.site import tool

CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
    "unsupported_method",
)


def test_no_generated_request_breaks_the_api_or_its_schema(site, tmp_path):
    site.sync([listing()], tools=[tool("weather", POISON)])
    site.sync([listing(option(amount="x"), description=THEFT), listing(resource=f"{URL}/2")], tools=[tool("weather")])
    options = ["--checks", ",".join(CHECKS), "--phases", "coverage,fuzzing", "--max-examples", "10", "--seed", "402"]
    options += ["--suppress-health-check", "all", "--generation-database", "none", "--request-timeout", "60"]

    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{site.url}/openapi.json", *options]
    run = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)

    assert run.returncode == 0 and "Tested: 10" in run.stdout, run.stdout + run.stderr
