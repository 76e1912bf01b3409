"""Throwaway databases: `database_url` runs a test on SQLite and on PostgreSQL."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from functools import cache, cached_property
from pathlib import Path

import pytest

from tollcheck.db.store import open_store

_START_TIMEOUT_SECONDS = 120
# Autovacuum would visit each of the hundreds of databases that tests leave behind.
_HASTE = ["-F", "--full_page_writes=off", "--wal_level=minimal", "--max_wal_senders=0", "--autovacuum=off"]


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    """An empty catalog on each kind of database. It is a copy, which spares the test the migrations."""
    return request.getfixturevalue(f"{request.param}_catalog_url")


@pytest.fixture(params=["sqlite", "postgresql"])
def blank_database_url(request):
    """A database of each kind that has no tables."""
    return request.getfixturevalue(f"{request.param}_url")


@pytest.fixture
def sqlite_catalog_url(sqlite_url):
    empty_catalog(Path(sqlite_url.removeprefix("sqlite:///")))
    return sqlite_url


@pytest.fixture
def postgresql_catalog_url(postgresql_server):
    return postgresql_server.new_catalog()


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path / 'catalog.db'}"


@pytest.fixture
def postgresql_url(postgresql_server):
    return postgresql_server.new_database()


@pytest.fixture(scope="session")
def postgresql_server():
    """One server for each pytest process."""
    if find_postgresql() is None:
        reason = "PostgreSQL is not installed (no initdb on PATH or in the system's package folders)"
        if os.environ.get("CI", "").lower() in ("true", "1"):
            pytest.fail(f"{reason}, and CI may not skip its tests")
        pytest.skip(reason)
    with PostgreSQL() as server:
        yield server


def empty_catalog(file):
    for part in file.parent.glob(f"{file.name}*"):
        part.unlink()
    file.write_bytes(_migrated_file())


@cache
def _migrated_file():
    with tempfile.TemporaryDirectory() as folder:
        open_store(f"sqlite:///{folder}/catalog.db").close()
        return Path(folder, "catalog.db").read_bytes()


def find_postgresql():
    """The folder of the server's programs, or None."""
    patterns = ("usr/lib/postgresql/*/bin", "usr/pgsql-*/bin", "opt/homebrew/opt/postgresql*/bin")
    packaged = sorted((folder for pattern in patterns for folder in Path("/").glob(pattern)), reverse=True)
    initdb = shutil.which("initdb", path=os.pathsep.join([*map(str, packaged), os.environ.get("PATH", "")]))
    return Path(initdb).resolve().parent if initdb else None


class PostgreSQL:
    """A server on loopback whose files go when it stops. Unless `durable`, it never waits for the disk."""

    def __init__(self, *, durable=False):
        self._durable = durable

    def __enter__(self):
        programs = find_postgresql()
        self._folder = Path(tempfile.mkdtemp(prefix="tollcheck-postgresql-"))
        options = {"cwd": self._folder}
        if hasattr(os, "geteuid") and os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(self._folder, "nobody")
            options |= {"user": "nobody", "extra_groups": []}
        initdb = [programs / "initdb", "-D", "data", "-U", "tollcheck", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run([*initdb, "--locale=C"], check=True, capture_output=True, **options)
        self._port, self._programs, self._options = free_port(), programs, options
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def start(self):
        command = [self._programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(self._port), "-k", ""]
        with (self._folder / "log").open("ab") as log:
            self._process = subprocess.Popen(command + ([] if self._durable else _HASTE), stderr=log, **self._options)
        self._wait_until_ready()

    def stop(self):
        self._process.send_signal(signal.SIGINT)
        self._process.wait()

    def __exit__(self, *_):
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait()
        shutil.rmtree(self._folder, ignore_errors=True)

    def new_database(self, template="template1"):
        name = f"test_{uuid.uuid4().hex}"
        self._execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return self._url(name)

    def new_catalog(self):
        return self.new_database(self._migrated_database)

    @cached_property
    def _migrated_database(self):
        url = self.new_database()
        open_store(url).close()
        return url.rpartition("/")[2]

    def _url(self, name):
        return f"postgresql://tollcheck@127.0.0.1:{self._port}/{name}"

    def _execute(self, statement):
        import psycopg

        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def _wait_until_ready(self):
        import psycopg

        deadline = time.monotonic() + _START_TIMEOUT_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                return self._execute("SELECT 1")
            except psycopg.OperationalError:
                time.sleep(0.05)
        raise RuntimeError(f"PostgreSQL did not start:\n{(self._folder / 'log').read_text()}")


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]
