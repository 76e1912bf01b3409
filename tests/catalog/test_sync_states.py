"""What another process can tell of a sync, and a sync that loses its lock."""

from contextlib import contextmanager

import pytest

from tests.catalog.operating import Operator
from tests.support.listings import THEFT, listing, many
from tollcheck.catalog.sync.pipeline import SyncReporter, drop_sources, sync_sources
from tollcheck.db.sync_locks import LockLostError


def states(operator):
    return [(source.name, source.state) for source in operator.catalog.sources()]


def at_each_step(action):
    @contextmanager
    def progress(label):
        yield lambda done, total: action(label)

    return SyncReporter(progress=progress)


def test_a_sync_under_way_shows_its_progress(operator, database_url):
    seen = []
    with Operator(database_url, operator.folder) as visitor:
        watcher = at_each_step(lambda _: seen.extend(visitor.catalog.sources()))
        sync_sources(operator.store, [str(operator.write(*many(3)))], watcher)
    assert [(one.state, one.rows_done, one.rows_expected) for one in seen] == [("reading", 1, None), ("storing", 3, 3)]
    assert states(operator) == [("listings.json", "complete")]


def test_a_sync_that_died_is_cut_off_even_while_another_runs(operator):
    source = str(operator.write(*many(300)))
    with pytest.raises(ZeroDivisionError):
        sync_sources(operator.store, [source], at_each_step(lambda label: 1 / (label != "Storing")))
    [status] = operator.catalog.sources()
    assert (status.state, status.rows_done, status.rows_expected, status.last_complete_at) == (
        "cut_off",
        200,
        300,
        None,
    )
    seen = []
    other = str(operator.write(listing(), source="other.json"))
    sync_sources(operator.store, [other], at_each_step(lambda _: seen.append(states(operator))))
    assert seen[0] == [("listings.json", "cut_off"), ("other.json", "reading")]
    drop_sources(operator.store, [source])
    assert states(operator) == [("other.json", "complete")]


def test_each_way_to_fail_has_its_own_state(operator):
    assert states(operator) == []
    (operator.folder / "page.html").write_text("<html>")
    names = [
        operator.write(source="empty.json"),
        operator.write(listing(), source="half.json", cut_off=True),
        operator.folder / "page.html",
        operator.folder / "typo.json",
        "htps://me:hunter2@bazaar.example?key=sesame",
    ]
    sync_sources(operator.store, list(map(str, names)))
    read = [("empty.json", "empty"), ("half.json", "partial"), ("page.html", "failed")]
    sync_sources(operator.store, [])
    assert states(operator) == [*read, ("bazaar.example", "not_found"), ("typo.json", "not_found")]
    operator.sync(*many(1))
    assert states(operator) == [("half.json", "partial"), ("listings.json", "complete")]


def test_a_sync_that_lost_its_lock_stops_and_undoes_nothing(postgresql_server, postgresql_url, tmp_path):
    def overtake(label):
        postgresql_server.stop()
        postgresql_server.start()
        with Operator(postgresql_url, tmp_path) as other:
            other.sync(listing(description=THEFT))

    with Operator(postgresql_url, tmp_path) as operator:
        operator.sync(listing(description="Rain."))
        with pytest.raises(LockLostError, match="lost its lock"):
            sync_sources(operator.store, [str(operator.write(listing()))], at_each_step(overtake))
        assert operator.row().result.decision == "do_not_connect"
        assert states(operator) == [("listings.json", "complete")]
        assert operator.sync(listing()).changed == 1
