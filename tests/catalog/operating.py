"""A catalog on a throwaway database, run as an operator would."""

import json
import re
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import httpx
import pytest

from tests.support.command import start, tollcheck
from tests.support.listings import URL
from tollcheck.catalog.query.catalog import Catalog
from tollcheck.catalog.records import Query
from tollcheck.catalog.sync.pipeline import sync_sources
from tollcheck.db.store import open_store

# For what does not depend on the database.
sqlite_only = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


class Operator:
    def __init__(self, database_url, folder):
        self.store = open_store(database_url)
        self.catalog = Catalog(self.store)
        self.folder = folder
        self.environment = {"TOLLCHECK_DATABASE_URL": database_url}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.store.close()

    def write(self, *items, source="listings.json", cut_off=False):
        path = self.folder / source
        text = json.dumps(items)
        # Swapped in whole, since a server may be reading it.
        path.with_suffix(".new").write_text(text[:-1] + ', {"resource": "ht' if cut_off else text)
        return path.with_suffix(".new").replace(path)

    def sync(self, *items, **options):
        [tally] = sync_sources(self.store, [str(self.write(*items, **options))])
        return tally

    def after_days(self, days):
        self.store.clock = lambda: datetime.now(UTC) + timedelta(days=days)

    def row(self, url=URL):
        [detail] = self.catalog.find(url)
        return detail

    def history(self, url=URL):
        """Oldest first."""
        return [(change.field, change.before, change.after) for change in reversed(self.row(url).history)]

    def urls(self, **query):
        return [row.result.endpoint_url for row in self.catalog.search(Query(surface="x402", **query)).rows]

    def contents(self):
        """The whole catalog, without its times."""
        exported = json.dumps([detail.to_dict() for detail in self.catalog.everything()])
        return json.loads(re.sub(r"\d{4}-\d\d-\d\d(T[\d:]{8}Z)?", "", exported))

    def command(self, *arguments, **options):
        return tollcheck(*arguments, env=self.environment, **options)

    @contextmanager
    def started(self, *arguments, **environment):
        """In a process group of its own, as a shell would start it."""
        with start(*arguments, env=self.environment | environment) as process:
            try:
                yield process
            finally:
                process.kill()

    @contextmanager
    def serving(self, *arguments, **environment):
        with self.started("serve", "--port", "0", *arguments, **environment) as process:
            line = process.stderr.readline()
            assert "serving" in line, line + process.stderr.read()
            with httpx.Client(base_url=re.search(r"http://[^;]+", line)[0], trust_env=False, timeout=120) as client:
                client.process = process
                yield client


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
