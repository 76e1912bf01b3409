"""A large store and its server, for the benchmarks that read one."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx

from benchmarks.measuring import TOLLCHECK, grow_catalog
from tests.support.databases import PostgreSQL
from tollcheck.catalog.sync.pipeline import sync_sources
from tollcheck.db.store import open_store

DATABASES = ("sqlite", "postgresql")
SIZE = 100_000
BULK_SELLER = "bulk.example"


@contextmanager
def database(kind: str, folder: Path) -> Iterator[str]:
    if kind == "sqlite":
        yield f"sqlite:///{folder / 'catalog.db'}"
    else:
        with PostgreSQL(durable=True) as server:
            yield server.new_database()


def each_large_store(arguments: list[str]) -> Iterator[tuple[str, Path]]:
    """Points the commands at each store in turn, and gives its kind and a folder. One seller has 15% of the rows.

    An argument is a kind of database, a size, or the URL of a store that was filled in this way before.
    """
    size = next((int(one) for one in arguments if one.isdigit()), SIZE)
    for name in [one for one in arguments if not one.isdigit()] or DATABASES:
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            if name not in DATABASES:
                os.environ["TOLLCHECK_DATABASE_URL"] = name
                with open_store(name) as store:
                    sync_sources(store, [])  # Or the server would apply new rules while it is timed.
                yield name.partition(":")[0], folder
                continue
            with database(name, folder) as url:
                os.environ["TOLLCHECK_DATABASE_URL"] = url
                subprocess.run([*TOLLCHECK, "sync", "--source", _with_a_bulk_seller(size, folder)], check=True)
                yield name, folder


def _with_a_bulk_seller(size: int, folder: Path) -> Path:
    with grow_catalog(size, folder / "grown.jsonl").open() as lines, (folder / "catalog.jsonl").open("w") as out:
        for number, line in enumerate(lines):
            out.write(re.sub(r"seller\d+\.example", BULK_SELLER, line, count=1) if number % 20 < 3 else line)
    return folder / "catalog.jsonl"


@contextmanager
def serving() -> Iterator[tuple[httpx.Client, int]]:
    """A client, and the server's process id."""
    command = [*TOLLCHECK, "serve", "--no-sync", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://[^;]+", server.stderr.readline())[0]
            with httpx.Client(base_url=address, trust_env=False, timeout=120) as client:
                yield client, server.pid
        finally:
            server.terminate()


def percentile(values: list[float], share: float) -> float:
    return sorted(values)[min(len(values) - 1, int(len(values) * share))]
