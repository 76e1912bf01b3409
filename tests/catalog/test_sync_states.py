"""What another process can tell of a sync, and a sync that loses its lock."""

from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.catalog.operating import Operator
from tests.support.listings import THEFT, listing, many
from tollcheck.catalog.sync.pipeline import SyncReporter, drop_sources, sync_sources
from tollcheck.db.sync_locks import LockLostError
from tollcheck.messages.errors import UserError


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
    operator.sync(listing())
    assert states(operator) == [*read, ("listings.json", "complete")]


def test_a_sync_that_lost_its_lock_stops_and_undoes_nothing(operator, database_url, request):
    def overtake(label):
        if operator.store.file:
            Path(f"{operator.store.file}-sync").unlink()
        else:
            server = request.getfixturevalue("postgresql_server")
            server.stop()
            server.start()
        with Operator(database_url, operator.folder) as other:
            other.sync(listing(description=THEFT))

    operator.sync(listing(description="Rain."))
    with pytest.raises(LockLostError, match="lost its lock"):
        sync_sources(operator.store, [str(operator.write(listing()))], at_each_step(overtake))
    assert (operator.row().result.decision, states(operator)) == ("do_not_connect", [("listings.json", "complete")])
    assert operator.sync(listing()).changed == 1


def test_a_damaged_lock_file_is_named(sqlite_url, tmp_path):
    (tmp_path / "catalog.db-sync").write_text("Not a database. " * 100)
    with Operator(sqlite_url, tmp_path) as operator, pytest.raises(UserError, match=r"catalog\.db-sync: .*deleted"):
        operator.sync(listing())
