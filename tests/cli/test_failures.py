"""A failure gets one line that names its cause, and never exit 1, which CI reads as findings."""

import json
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.catalog.operating import wait_until
from tests.support.command import COMMAND, tollcheck
from tests.support.listings import POISON, listing, many
from tollcheck.scoring.workers import usable_cores

PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


def source_of(folder, items):
    path = folder / "listings.jsonl"
    path.write_text("".join(json.dumps(item) + "\n" for item in items))
    return path


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_reader_that_leaves_early_ends_it_quietly(tmp_path, unbuffered):
    command = [*COMMAND, "check", source_of(tmp_path, many(500)), "--format", "jsonl"]
    with subprocess.Popen(command, env=os.environ | {"PYTHONUNBUFFERED": unbuffered}, **PIPES) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="it needs /dev/full")
@pytest.mark.parametrize("arguments", [["check", "-"], ["check", "-", "--format", "sarif"], ["rules"]])
def test_a_full_disk_under_the_output_is_named(arguments):
    with Path("/dev/full").open("w") as full:
        poisoned = json.dumps(listing(description=POISON))
        done = subprocess.run([*COMMAND, *arguments], input=poisoned, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (
        2,
        "tollcheck: cannot write to standard output: no space left on device\n",
    )


def test_a_baseline_that_cannot_be_written_leaves_the_old_one(tmp_path):
    source, baseline = source_of(tmp_path, [listing(description=POISON)]), tmp_path / "baseline.json"
    baseline.write_text("[]\n")
    done = subprocess.run(
        [*COMMAND, "check", source, "--write-baseline", baseline],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        **PIPES,
    )
    assert (done.returncode, done.stderr.decode()) == (2, f"tollcheck: {baseline}: file too large\n")
    assert (baseline.read_text(), sorted(tmp_path.iterdir())) == ("[]\n", [baseline, source])


@pytest.mark.skipif(sys.platform != "linux" or usable_cores() < 2, reason="it needs Linux and a second core")
def test_a_killed_scoring_process_is_named():
    lines = "".join(json.dumps(item) + "\n" for item in many(4500)).encode()
    pipes = PIPES | {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
    with subprocess.Popen([*COMMAND, "check", "-", "--format", "jsonl"], **pipes) as process:
        process.stdin.write(lines)
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
        wait_until(children.read_text)
        os.kill(int(children.read_text().split()[-1]), signal.SIGKILL)
        errors = process.communicate(lines)[1].decode()
    assert (process.returncode, errors.count("\n"), "was killed" in errors) == (2, 1, True), errors


def test_a_damaged_file_of_jobs_is_named(tmp_path, sqlite_url):
    (tmp_path / "catalog.db-jobs").write_text("not a database" * 100)
    done = tollcheck("serve", "--no-sync", "--port", 0, env={"TOLLCHECK_DATABASE_URL": sqlite_url})
    assert (done.code, f"cannot use {tmp_path}/catalog.db-jobs" in done.err.splitlines()[-1]) == (2, True)


def test_a_fault_of_our_own_is_not_taken_for_findings():
    program = "from tollcheck.cli import app, rule_list; rule_list.GROUPS = None; app.main()"
    done = subprocess.run([sys.executable, "-c", program, "rules", "--format", "markdown"], text=True, **PIPES)
    assert (done.returncode, "a fault in Tollcheck" in done.stderr) == (2, True)
