"""The ways in which people get Tollcheck. Each installs for real, and those that clone use the last commit."""

import json
import os
import re
import secrets
import subprocess
import sys
import sysconfig
import threading
import venv
from http.server import HTTPServer
from importlib.metadata import distributions

import certifi
import httpx
import pytest
import yaml
from packaging.utils import canonicalize_name

from examples.guard.demo import Seller
from tests.support.command import ROOT
from tests.support.databases import free_port
from tests.support.listings import POISON, listing
from tests.support.tls_servers import Internet, reply, v2_402

pytestmark = [
    pytest.mark.timeout(900),
    pytest.mark.skipif(not (ROOT / ".git").exists(), reason="these install from the git repository"),
]


# pip needs the authorities that the machine trusts, which a fixture hides from the tests.
MACHINES_TRUST = {"SSL_CERT_FILE": os.environ.get("SSL_CERT_FILE") or certifi.where()}


def run(*arguments, cwd, env=None, code=0):
    env = os.environ | MACHINES_TRUST | (env or {})
    done = subprocess.run(arguments, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def project(tmp_path):
    """A seller's repository with one poisoned listing."""
    folder = tmp_path / "project"
    folder.mkdir()
    (folder / "listing.json").write_text(json.dumps(listing(description=POISON)))
    return folder


@pytest.fixture(scope="module", autouse=True)
def _pinned_packages(tmp_path_factory):
    """Lends those of requirements.txt, and no others, so that pip has only Tollcheck to install."""
    folder = tmp_path_factory.mktemp("packages")
    pinned = set(map(canonicalize_name, re.findall(r"(?m)^[\w.-]+", (ROOT / "requirements.txt").read_text())))
    packages = [package for package in distributions() if canonicalize_name(package.name) in pinned]
    places = {file.parts[0]: package.locate_file(file.parts[0]) for package in packages for file in package.files}
    for name in places.keys() - {"..", "__pycache__"}:
        (folder / name).symlink_to(places[name])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(folder))
        yield


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A fresh clone after its first `scripts/run`."""
    folder = tmp_path_factory.mktemp("fresh")
    run("git", "clone", ROOT, "clone", cwd=folder)
    out = run(folder / "clone/scripts/run", cwd=folder, env={"PYTHONDONTWRITEBYTECODE": ""})
    assert all(words in out for words in ("Do not connect  ", "Review before", "Safe to connect  ", "real Bazaar"))
    return folder / "clone"


def test_a_wheel_from_a_git_url_checks_serves_and_pays(tmp_path, project):
    """pip builds the wheel that it installs, so this tests a wheel too. The dependencies are borrowed."""
    venv.create(tmp_path / "venv")
    python, tollcheck = tmp_path / "venv/bin/python", tmp_path / "venv/bin/tollcheck"
    pip = sys.executable, "-m", "pip", "--python", python
    run(*pip, "install", "--no-deps", f"git+{ROOT.as_uri()}", cwd=tmp_path)
    (next(tmp_path.glob("venv/lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert str(tmp_path) in run(python, "-c", "import tollcheck; print(tollcheck.__file__)", cwd=project)
    run(*pip, "install", "--no-index", "tollcheck[guard,mcp]", cwd=tmp_path)

    assert "tool-poisoning" in run(tollcheck, "check", "listing.json", cwd=project, code=1)
    stores = {"TOLLCHECK_DATABASE_URL": f"sqlite:///{tmp_path}/catalog.db", "TOLLCHECK_LEDGER": f"{tmp_path}/ledger.db"}
    env, port = stores | {"EVM_PRIVATE_KEY": secrets.token_hex(32)}, free_port()
    serve = tollcheck, "serve", "--source", "listing.json", "--port", str(port)
    with subprocess.Popen(serve, cwd=project, env=os.environ | env) as server:
        try:
            with httpx.Client(transport=httpx.HTTPTransport(retries=8), base_url=f"http://127.0.0.1:{port}") as site:
                assert [site.get(path).status_code for path in ("/", "/static/site.css")] == [200, 200]
        finally:
            server.terminate()
    with HTTPServer(("127.0.0.1", 0), Seller) as seller:
        threading.Thread(target=seller.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{seller.server_port}/forecast"
        assert "Sunny" in run(tollcheck, "pay", url, "--allow-loopback", cwd=project, env=env)
        seller.shutdown()


def test_the_github_action(tmp_path, project, clone):
    step = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-1]
    env = dict.fromkeys(step["env"], "") | {"GITHUB_ACTION_PATH": str(clone), "FAIL_ON": "review"}
    env |= {"GITHUB_STEP_SUMMARY": str(tmp_path / "summary"), "GITHUB_OUTPUT": str(tmp_path / "outputs")}
    env["PYTHONDONTWRITEBYTECODE"] = ""
    action = "bash", "-eo", "pipefail", "-c", step["run"]
    assert "tool-poisoning" in run(*action, cwd=project, env=env | {"SOURCES": "*.json", "SARIF_FILE": "out"}, code=1)
    assert json.loads((project / "out").read_text())["runs"][0]["results"][0]["ruleId"] == "tool-poisoning"
    assert "    Review before you connect" in (tmp_path / "summary").read_text()
    assert "could not read everything" in run(
        *action, cwd=project, env=env | {"SOURCES": "no", "SARIF_FILE": "out"}, code=2
    )
    assert ((tmp_path / "outputs").read_text(), (project / "out").exists()) == ("sarif-file=out\n", False)
    with Internet(tmp_path) as internet:
        site = internet.site({"*": v2_402(description=POISON), "/openapi.json": reply(404)})
        site.answers |= dict.fromkeys(("/.well-known/x402", "/.well-known/x402.json"), reply(404))
        (project / "ci.toml").write_text('[[check.route]]\npath = "/paid"')
        for inputs in ({"SOURCES": site.url(), "LIVE": "true"}, {"SITE": site.url(""), "CONFIG": "ci.toml"}):
            assert "tool-poisoning" in run(*action, cwd=project, env=env | internet.environment | inputs, code=1)
        on_runner = internet.site(site.answers, tls=False)
        on_runner.answers["/.well-known/x402"] = reply(200, {"resources": [on_runner.url()]})
        assert "tool-poisoning" in run(*action, cwd=project, env=env | {"SITE": on_runner.url("")}, code=1)
        (project / "tollcheck.toml").write_text('[guard]\nmax_usd = "1"')
        no_way_out = {"https_proxy": on_runner.url(""), "no_proxy": ""}
        assert "no [check] table" in run(*action, cwd=project, env=env | no_way_out, code=2)
    run(clone / "scripts/run", "check", "listing.json", "--write-baseline", "known", cwd=project)
    run(*action, cwd=project, env=env | {"SOURCES": "listing.json", "BASELINE": "known"})


def test_the_pre_commit_hook(tmp_path, project):
    commit = run("git", "rev-parse", "HEAD", cwd=ROOT).strip()
    config = {"repos": [{"repo": str(ROOT), "rev": commit, "hooks": [{"id": "tollcheck"}]}]}
    (project / ".pre-commit-config.yaml").write_text(yaml.safe_dump(config))
    for name in ("package.json", "x402.config.json"):
        (project / name).write_text('{"port": 8000}')
    run("git", "init", cwd=project)
    run("git", "add", ".", cwd=project)
    env = {"PRE_COMMIT_HOME": str(tmp_path / "cache"), "VIRTUALENV_NO_PERIODIC_UPDATE": "1"}
    out = run(sys.executable, "-m", "pre_commit", "run", cwd=project, env=env, code=1)
    assert "Checked 1 listing: 0 Do not connect, 1 Review" in out
