"""The ways in which people get Tollcheck. Each installs for real, and those that clone use the last commit."""

import json
import os
import subprocess
import sys

import pytest
import yaml

from tests.support.command import ROOT
from tests.support.listings import POISON, listing
from tests.support.tls_servers import Internet, reply, v2_402

pytestmark = [
    pytest.mark.timeout(900),
    pytest.mark.skipif(not (ROOT / ".git").exists(), reason="these install from the git repository"),
]


def run(*arguments, cwd, env=None, code=0):
    done = subprocess.run(arguments, cwd=cwd, env=os.environ | (env or {}), capture_output=True, text=True)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def project(tmp_path):
    """A seller's repository with one poisoned listing."""
    folder = tmp_path / "project"
    folder.mkdir()
    (folder / "listing.json").write_text(json.dumps(listing(description=POISON)))
    return folder


def test_from_a_wheel_and_from_a_git_url(tmp_path, project):
    pip, tollcheck = tmp_path / "venv/bin/pip", tmp_path / "venv/bin/tollcheck"
    run(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    run(pip, "wheel", "--no-deps", ROOT, cwd=tmp_path)
    for package in (next(tmp_path.glob("tollcheck-*.whl")), f"git+{ROOT.as_uri()}"):
        run(pip, "install", "--no-compile", package, cwd=tmp_path)
        assert "tool-poisoning" in run(tollcheck, "check", "listing.json", cwd=project, code=1)
        catalog = {"TOLLCHECK_DATABASE_URL": f"sqlite:///{tmp_path}/catalog.sqlite"}
        run(tollcheck, "sync", "--source", "listing.json", cwd=project, env=catalog)
        assert "tool-poisoning" in run(tollcheck, "export", cwd=project, env=catalog)
        run(pip, "uninstall", "--yes", "tollcheck", cwd=tmp_path)


def test_scripts_run_and_the_github_action_in_a_fresh_clone(tmp_path, project):
    run("git", "clone", ROOT, "clone", cwd=tmp_path)
    out = run(tmp_path / "clone/scripts/run", cwd=tmp_path)
    assert all(words in out for words in ("Do not connect  ", "Review before", "Safe to connect  ", "real Bazaar"))

    step = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-1]
    env = dict.fromkeys(step["env"], "") | {"GITHUB_ACTION_PATH": str(tmp_path / "clone"), "FAIL_ON": "review"}
    env |= {"GITHUB_STEP_SUMMARY": str(tmp_path / "summary"), "GITHUB_OUTPUT": str(tmp_path / "outputs")}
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
    run(tmp_path / "clone/scripts/run", "check", "listing.json", "--write-baseline", "known", cwd=project)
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
