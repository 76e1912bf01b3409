"""Syncs that are killed, or that meet."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.catalog.operating import Operator, wait_until
from tests.support.listings import POISON, STRANGER, URL, listing, many, option
from tollcheck.catalog.sync import pipeline
from tollcheck.catalog.sync.pipeline import SyncReporter, sync_sources

BEFORE = many(100)
AFTER = [
    *(listing(resource=f"{URL}/{n}", method="POST") for n in range(30)),
    *(listing(option(payTo=STRANGER), resource=f"{URL}/{n}", description=POISON) for n in range(30, 90)),
    *many(700)[100:],
]


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    with Operator(f"sqlite:///{folder / 'catalog.db'}", folder) as undisturbed:
        for items in (BEFORE, AFTER):
            undisturbed.sync(*items)
        return undisturbed.contents()


def test_kill_9_and_a_restart_end_as_an_undisturbed_run_does(operator, expected):
    operator.sync(*BEFORE)
    with operator.started("sync", "--source", operator.write(*AFTER)) as sync:
        wait_until(lambda: operator.catalog.changes(limit=1))
        sync.kill()
        assert sync.wait() == -signal.SIGKILL
    for row in operator.contents():  # No row is half updated.
        assert (row["decision"] == "review") == any(change["field"] == "answer" for change in row["history"])
    assert operator.sync(*AFTER).new > 0
    assert operator.contents() == expected


def test_a_sync_that_dies_at_its_last_step_counts_one_absence(operator, monkeypatch):
    operator.sync(*many(2))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(pipeline, "record_sync", lambda *_, **__: 1 / 0)
        operator.sync(*many(1))
    assert [operator.sync(*many(1)).delisted for _ in range(2)] == [0, 1]


def test_a_second_sync_waits_for_the_first(operator):
    source = operator.write(*many(30))
    with ThreadPoolExecutor() as pool:
        with operator.store.sync_lock():
            told = []
            syncs = [pool.submit(sync_sources, operator.store, [str(source)], SyncReporter(told.append)) for _ in "ab"]
            wait_until(lambda: len(told) == 2)
            assert (told, operator.urls()) == (["waiting for another sync to finish"] * 2, [])
        assert sorted(sync.result()[0].new for sync in syncs) == [0, 30]
    assert (len(operator.contents()), operator.catalog.changes()) == (30, [])
