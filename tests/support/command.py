"""Runs the real `tollcheck` command."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent.parent
SHARED = ROOT.parent / "shared"
COMMAND = [sys.executable, "-m", "tollcheck"]
_READ_AT_START_UP = ("PYTHON", "LANG", "LC_", "TZ", "TMPDIR")
_forking = threading.Lock()

needs_shared_data = pytest.mark.skipif(not (SHARED / "data").is_dir(), reason="the outside data is not in ../shared")


@dataclass
class Run:
    code: int
    out: str
    err: str

    @property
    def results(self):
        """The output of `--format jsonl`."""
        return [json.loads(line) for line in self.out.splitlines()]


def tollcheck(*arguments, stdin=b"", env=None, cwd=None):
    arguments, environment = list(map(str, arguments)), os.environ | {k: str(v) for k, v in (env or {}).items()}
    needs_new_python = any(name.startswith(_READ_AT_START_UP) for name in env or ())
    if sys.platform == "linux" and not needs_new_python and _forking.acquire(blocking=False):
        try:
            code, out, err = _run_forked(arguments, stdin, environment, str(cwd or Path.cwd()))
        finally:
            _forking.release()
    else:
        done = subprocess.run([*COMMAND, *arguments], input=stdin, capture_output=True, env=environment, cwd=cwd)
        code, out, err = done.returncode, done.stdout, done.stderr
    run = Run(code, out.decode(), err.decode())
    assert "Traceback" not in run.err, run.err
    return run


@cache
def _preloaded_process():
    """The channel to it. It ends when this process does."""
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:
        command = [sys.executable, "-P", Path(__file__).with_name("preloaded.py"), str(theirs.fileno())]
        # Python sets its streams up for the kind of file that they are at its start.
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return ours, subprocess.Popen(command, pass_fds=[theirs.fileno()], **pipes)


def _run_forked(arguments, stdin, environment, cwd):
    channel, _ = _preloaded_process()
    (their_in, our_in), (our_out, their_out), (our_err, their_err) = os.pipe(), os.pipe(), os.pipe()
    request = json.dumps({"arguments": arguments, "env": environment, "cwd": cwd})
    socket.send_fds(channel, [request.encode()], [their_in, their_out, their_err])
    for stream in (their_in, their_out, their_err):
        os.close(stream)
    child = int(channel.recv(16))
    with ThreadPoolExecutor(3) as threads:
        threads.submit(_write, our_in, stdin)
        out, err = threads.submit(_read, our_out), threads.submit(_read, our_err)
        try:
            return int(channel.recv(16)), out.result(), err.result()
        except BaseException:
            # The test has timed out.
            _preloaded_process.cache_clear()
            with suppress(ProcessLookupError):
                os.kill(child, signal.SIGKILL)
            raise


def _write(pipe, content):
    with suppress(BrokenPipeError), os.fdopen(pipe, "wb") as stream:
        stream.write(content)


def _read(pipe):
    with os.fdopen(pipe, "rb") as stream:
        return stream.read()
