"""Runs the real `tollcheck` command."""

import json
import os
import select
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
_PIPES = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
_starting = threading.Lock()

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
    with start(*arguments, env=env, cwd=cwd, text=False) as process:
        try:
            out, err = process.communicate(stdin)
        finally:
            process.kill()
    run = Run(process.returncode, out.decode(), err.decode())
    assert "Traceback" not in run.err, run.err
    return run


def start(*arguments, env=None, cwd=None, text=True, script=None):
    """As `subprocess.Popen`, with three pipes and a process group of its own. `script` stands in for the command."""
    arguments, environment = list(map(str, arguments)), os.environ | {k: str(v) for k, v in (env or {}).items()}
    if sys.platform == "linux" and not any(name.startswith(_READ_AT_START_UP) for name in env or ()):
        request = {"arguments": arguments, "env": environment, "cwd": str(cwd or Path.cwd()), "script": script}
        return _Fork(request, text)
    command = [sys.executable, "-P", script] if script else COMMAND
    return subprocess.Popen([*command, *arguments], env=environment, cwd=cwd, text=text, process_group=0, **_PIPES)


@cache
def _preloaded_process():
    """The channel to it. It ends when this process does."""
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:
        command = [sys.executable, "-P", Path(__file__).with_name("preloaded.py"), str(theirs.fileno())]
        # Python sets its streams up for the kind of file that they are at its start.
        return ours, subprocess.Popen(command, pass_fds=[theirs.fileno()], **_PIPES)


class _Fork:
    """A fork of the preloaded process, with those parts of `subprocess.Popen` that tests use."""

    def __init__(self, request, text):
        (their_in, our_in), (our_out, their_out), (our_err, their_err) = os.pipe(), os.pipe(), os.pipe()
        self._status, their_status = socket.socketpair(type=socket.SOCK_SEQPACKET)
        theirs = [their_in, their_out, their_err, their_status.detach()]
        with _starting:
            socket.send_fds(_preloaded_process()[0], [json.dumps(request).encode()], theirs)
        for descriptor in theirs:
            os.close(descriptor)
        mode = "t" if text else "b"
        self.stdin = os.fdopen(our_in, f"w{mode}")
        self.stdout, self.stderr = os.fdopen(our_out, f"r{mode}"), os.fdopen(our_err, f"r{mode}")
        self.args, self.pid, self.returncode = request["arguments"], int(self._status.recv(16)), None
        self._waiting = threading.Lock()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for stream in (self.stdin, self.stdout, self.stderr):
            stream.close()
        self.wait()

    def poll(self):
        with suppress(subprocess.TimeoutExpired):
            return self.wait(0)

    def wait(self, timeout=None):
        # Once the code has been read, the socket stays readable, since its other end is closed.
        status = select.poll()
        status.register(self._status, select.POLLIN)
        if not status.poll(timeout and 1000 * timeout):
            raise subprocess.TimeoutExpired(self.args, timeout)
        with self._waiting:
            if self.returncode is None:
                self.returncode = int(self._status.recv(16))
        return self.returncode

    def communicate(self, input=None, timeout=None):
        with ThreadPoolExecutor(3) as threads:
            threads.submit(self._feed, input)
            out, err = threads.submit(self.stdout.read), threads.submit(self.stderr.read)
            try:
                self.wait(timeout)
            finally:
                self.kill()
            return out.result(), err.result()

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def __del__(self):
        self._status.close()

    def _feed(self, content):
        with suppress(BrokenPipeError), self.stdin:
            if content:
                self.stdin.write(content)
