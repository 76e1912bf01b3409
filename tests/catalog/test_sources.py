"""What makes a source one source, and when a read of it is believed."""

import json
import os
import sqlite3
from contextlib import closing, contextmanager
from datetime import UTC, datetime

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import text

from tests.catalog.operating import Operator
from tests.support.command import ROOT, tollcheck
from tests.support.listings import THEFT, URL, listing, many
from tests.support.tls_servers import internet, reply
from tollcheck.catalog.sync.pipeline import announce_sync, sync_sources
from tollcheck.db.store import Store, parse_database_url

__all__ = ["internet"]

KEYED_PATH, MASKED_PATH = "/platform-discovery/9f3Kq7Zx2LmB8vT4sesame/rows", "/platform-discovery/***/rows"


@pytest.fixture
def local(sqlite_catalog_url, tmp_path):
    """For what does not depend on the database."""
    with Operator(sqlite_catalog_url, tmp_path) as operator:
        yield operator


def states(operator):
    return [(source.name, source.state) for source in operator.catalog.sources()]


def stored_bytes(operator):
    return b"".join(path.read_bytes() for path in operator.folder.glob("catalog.db*"))


@contextmanager
def store_at(migration, database_url):
    with Store(parse_database_url(database_url), read_only=False) as old, old.write() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(ROOT / "src/tollcheck/db/migrations"))
        command.upgrade(config, migration)
        yield connection


class TestSecrets:
    def test_a_new_key_is_the_same_source_and_no_key_is_stored_or_shown(self, local, internet):
        server, runs = internet.site(tls=False), []
        for key, item in ("sesame1", listing()), ("sesame2", listing(description=THEFT)):
            server.answers["*"] = reply(200, [item])
            source = server.url(f"/rows?type=http&api_key={key}").replace("//", f"//sesame:{key}@")
            runs += [local.command("sync", "--source", source), tollcheck("check", source, "--format", "sarif")]
            runs.append(tollcheck("diff", source, source))
            assert f"type=http&api_key={key}" in server.paths[-1] and "authorization" in server.requests[-1].headers
        assert (local.row().result.decision, len(states(local))) == ("do_not_connect", 1)
        assert "sesame" not in "".join(run.out + run.err for run in runs)
        assert b"sesame" not in stored_bytes(local)

    def test_a_key_in_the_path_is_shown_nowhere(self, local, internet):
        rows = [listing(description=THEFT), {"name": "tides", "inputSchema": {}, "description": THEFT}, 7]
        server = internet.site({"*": reply(200, rows)}, tls=False)
        source = server.url(KEYED_PATH)
        runs = [local.command("sync", "--source", source), local.command("rescore", URL)]
        assert local.row().source.name == server.url(MASKED_PATH)
        runs += [tollcheck("check", source, "--format", name) for name in ("text", "json", "csv", "sarif")]
        runs += [tollcheck("diff", source, source), local.command("sync", "--drop", server.url("/other"))]
        runs.append(local.command("sync", "--drop", source))
        assert "dropped" in runs[-1].err
        assert "sesame" not in "".join(run.out + run.err for run in runs)

    def test_a_key_in_the_path_leaves_the_names_and_history_of_an_older_store(self, blank_database_url, tmp_path):
        origin = "https://index.example"
        values = {"keyed": f"{origin}{KEYED_PATH}".encode(), "file": b"rows.json", "at": "2026-01-01T00:00:00Z"}
        with store_at("0006", blank_database_url) as connection:
            for statement in (
                "sources (id, location, name, dropped, complete_syncs) VALUES (1, :keyed, :keyed, true, 1)",
                "sync_attempts (location_key, name, state, started_at, rows_done) "
                "VALUES ('k', :keyed, 'cut_off', :at, 0)",
                "changes (listing_id, at, field, cause, worsened, before, after) "
                "VALUES ('a', :at, 'source', 'listing', false, :keyed, :file), "
                "('b', :at, 'source', 'listing', false, :file, :keyed)",
            ):
                connection.execute(text(f"INSERT INTO {statement}"), values)
        with Operator(blank_database_url, tmp_path) as operator, operator.store.read() as connection:
            places = "name FROM sources", "name FROM sync_attempts", "before FROM changes", "after FROM changes"
            names = [{bytes(name) for name in connection.scalars(text(f"SELECT {place}"))} for place in places]
        masked = {f"{origin}{MASKED_PATH}".encode()}
        assert names == [masked, masked, masked | {b"rows.json"}, masked | {b"rows.json"}]

    @pytest.mark.parametrize(
        "name",
        ["htps://me:sesame@a.example/?key=sesame", "a.example/rows?token=sesame", "http://me:sesame/1@127.0.0.1:1/"],
    )
    def test_nor_is_that_of_a_mistyped_url(self, local, name):
        runs = local.command("sync", "--source", name), tollcheck("check", name)
        assert [(run.code, "sesame" in run.err) for run in runs] == [(2, False)] * 2
        assert b"sesame" not in stored_bytes(local)

    def test_rescore_takes_the_key_from_the_setting(self, local, internet):
        server = internet.site({"*": reply(401)}, tls=False)
        server.answers["/rows?key=sesame&limit=1000&offset=0"] = reply(200, [listing()])
        local.command("sync", "--source", server.url("/rows?key=sesame"))
        assert "name it in TOLLCHECK_SOURCES" in local.command("rescore", URL).err
        local.environment["TOLLCHECK_SOURCES"] = server.url("/rows?key=sesame")
        assert local.command("rescore", URL).code == 0

    def test_the_keys_in_a_released_store_go_and_its_sources_become_one(self, blank_database_url, internet, tmp_path):
        server = internet.site({"*": reply(200, [listing()])}, tls=False)
        with store_at("0006", blank_database_url) as connection:
            add = "INSERT INTO sources (id, location, name, dropped, complete_syncs) VALUES (:n, :at, :name, false, 1)"
            for n in 1, 2:
                place = {"at": server.url(f"/rows?api_key=sesame{n}").encode(), "name": server.url("/rows").encode()}
                connection.execute(text(add), {"n": n, **place})
        with Operator(blank_database_url, tmp_path) as operator:
            sync_sources(operator.store, [server.url("/rows?api_key=sesame3")])
            assert states(operator) == [(server.url("/rows"), "complete")]
            with operator.store.read() as connection:
                locations = connection.scalars(text("SELECT location FROM sources"))
                assert {bytes(location) for location in locations} == {server.url("/rows").encode()}
        assert b"sesame" not in stored_bytes(operator)


class TestNextCrawl:
    def test_tuesdays_file_takes_the_place_of_mondays(self, operator):
        operator.sync(listing(), *many(3), source="monday.json")
        tuesday = operator.write(listing(description=THEFT), *many(2), source="tuesday.json")
        done = operator.command("sync", "--source", tuesday)
        assert f"{tuesday} is the next crawl of {operator.folder / 'monday.json'}" in done.err
        assert "0 new, 1 changed, 0 delisted" in done.err
        assert (operator.row().result.decision, states(operator)) == ("do_not_connect", [("tuesday.json", "complete")])
        assert [field for field, _, _ in operator.history()] == ["description", "answer"]
        assert operator.sync(listing(), *many(2), source="wednesday.json").delisted == 1

    @pytest.mark.parametrize(
        ("earlier", "later"),
        [(many(4), many(6)[2:]), (many(9), many(4)), (many(4), many(9))],
        ids=["half", "part", "more"],
    )
    def test_each_must_hold_over_half_of_the_other(self, local, earlier, later):
        local.sync(*earlier, source="a.json")
        local.sync(*later, source="b.json")
        assert len(states(local)) == 2

    def test_files_named_together_stay_apart_until_the_earlier_is_left_out(self, operator):
        first, second = (
            operator.write(listing(), source="a.json"),
            operator.write(listing(description=THEFT), source="b.json"),
        )
        for names in [first, second], [second, first], [first]:
            sync_sources(operator.store, list(map(str, names)))
            assert (operator.row().result.decision, len(states(operator))) == ("safe", 2)
        sync_sources(operator.store, [str(second)])
        assert (operator.row().result.decision, states(operator)) == ("do_not_connect", [("b.json", "complete")])

    def test_a_file_never_takes_the_place_of_a_url(self, local, internet):
        sync_sources(local.store, [internet.site({"*": reply(200, [listing()])}, tls=False).url()])
        local.sync(listing(description=THEFT))
        assert (local.row().result.decision, len(states(local))) == ("safe", 2)


class TestShrinking:
    def test_it_is_partial_for_seven_days(self, operator):
        operator.sync(*many(100))
        for days in 0, 3, 6.9:
            operator.after_days(days)
            assert "51 of its 100 rows went missing at once" in operator.sync(*many(49)).error
        operator.after_days(7.1)
        assert [(one.error, one.delisted) for one in (operator.sync(*many(49)) for _ in range(2))] == [
            (None, 0),
            (None, 51),
        ]

    def test_the_days_start_again_once_the_rows_have_been_back(self, local):
        for days, count in (0, 100), (0, 3), (5, 100):
            local.after_days(days)
            local.sync(*many(count))
        local.after_days(8)
        assert local.sync(*many(3)).error

    def test_the_operator_may_accept_it(self, local):
        local.sync(*many(100))
        source = local.write(*many(3))
        runs = [local.command("sync", "--source", source, *more) for more in ([], [], ["--accept-shrink"], [])]
        assert [(run.code, "97 delisted" in run.err) for run in runs] == [(3, False), (3, False), (0, False), (0, True)]

    @pytest.mark.parametrize(
        ("before", "after"),
        [
            (many(99), many(1)),
            (many(100), many(50)),
            (many(100), [listing(resource=f"{URL}/{n}", method="POST") for n in range(100)]),
        ],
        ids=["a small source", "half", "moved"],
    )
    def test_what_is_no_shrinking(self, local, before, after):
        local.sync(*before)
        assert local.sync(*after).error is None


def test_only_a_source_that_never_gave_a_row_is_forgotten(operator):
    operator.sync(listing(), source="half.json", cut_off=True)
    operator.sync(source="empty.json")
    operator.sync(*many(2), source="good.json")
    assert states(operator) == [("half.json", "partial"), ("good.json", "complete")]
    operator.sync(*many(9)[5:], source="other.json")
    assert [name for name, _ in states(operator)] == ["half.json", "good.json", "other.json"]


def test_an_announced_sync_reads_as_under_way_until_it_is_plainly_not(operator):
    operator.sync(source="wrong.json")
    announce_sync(operator.store, [str(operator.write(listing()))])
    assert states(operator) == [("listings.json", "reading")]
    operator.after_days(0.01)
    assert states(operator) == [("listings.json", "cut_off")]


@pytest.mark.parametrize(
    ("updated", "data_at"),
    [
        ("2025-12-31T10:00:00Z", "2025-12-31T10:00:00Z"),
        (None, "2026-02-01T00:00:00Z"),
        (7, "2026-02-01T00:00:00Z"),
        (10**19, "2026-02-01T00:00:00Z"),
    ],
)
def test_a_files_data_is_as_old_as_its_newest_listing_or_itself(local, updated, data_at):
    local.store.clock = lambda: datetime(2027, 1, 1, tzinfo=UTC)
    path = local.folder / "page.json"
    path.write_text(json.dumps({"items": [listing(lastUpdated=updated)]}))
    os.utime(path, (datetime(2026, 2, 1, tzinfo=UTC).timestamp(),) * 2)
    for _ in range(2):
        sync_sources(local.store, [str(path)])
        assert local.catalog.sources()[0].data_at == data_at


@pytest.mark.parametrize("first", ["pause", "optout add a.example"])
def test_other_users_can_read_neither_the_data_folder_nor_a_backup(first, tmp_path):
    (tmp_path / "listings.json").write_text(json.dumps([listing()]))
    for step in (first, "sync --source listings.json", "backup copy.db"):
        assert tollcheck(*step.split(), env={"XDG_DATA_HOME": tmp_path}, cwd=tmp_path).code == 0
    assert [(tmp_path / name).stat().st_mode & 0o077 for name in ("tollcheck", "copy.db")] == [0, 0]


class TestBackup:
    def test_the_default_store_is_copied_in_use_and_restored(self, tmp_path):
        home = {"XDG_DATA_HOME": str(tmp_path)}
        with Operator(f"sqlite:///{tmp_path}/tollcheck/catalog.db", tmp_path) as operator:
            operator.sync(*many(3))
            with operator.store.write():
                assert tollcheck("backup", "copy.db", env=home, cwd=tmp_path).code == 0
        before = tollcheck("export", env=home).results
        for path in (tmp_path / "tollcheck").iterdir():
            path.unlink()
        (tmp_path / "copy.db").rename(tmp_path / "tollcheck/catalog.db")
        assert (len(before), tollcheck("export", env=home).results) == (3, before)

    @pytest.mark.parametrize("contents", [None, b"", b"Not a database. " * 100], ids=["missing", "empty", "text"])
    def test_without_a_catalog_it_fails_and_keeps_the_last_copy(self, tmp_path, sqlite_url, contents):
        if contents is not None:
            (tmp_path / "catalog.db").write_bytes(contents)
        (tmp_path / "copy.db").write_text("yesterday's")
        done = tollcheck("backup", tmp_path / "copy.db", env={"TOLLCHECK_DATABASE_URL": sqlite_url})
        assert (done.code, (tmp_path / "copy.db").read_text()) == (2, "yesterday's")
        assert len(list(tmp_path.iterdir())) == 1 + (contents is not None)

    def test_a_damaged_catalog_fails_the_check(self, local):
        local.sync(*many(3))
        with closing(sqlite3.connect(local.store.file)) as database:
            database.executescript(
                "PRAGMA writable_schema = ON;"
                "UPDATE sqlite_master SET sql = replace(sql, '(host)', '(id)') WHERE name = 'ix_listings_host'"
            )
        done = local.command("backup", local.folder / "copy.db")
        assert (done.code, "failed its check" in done.err, (local.folder / "copy.db").exists()) == (2, True, False)

    @pytest.mark.parametrize(
        ("target", "cause"), [("catalog.db", "itself"), ("no/copy.db", "no such"), (".", "cannot write")]
    )
    def test_a_bad_target_is_named(self, local, target, cause):
        done = local.command("backup", target, cwd=local.folder)
        assert (done.code, cause in done.err) == (2, True)

    def test_postgresql_is_left_to_pg_dump(self, tmp_path):
        done = tollcheck("backup", tmp_path / "copy", env={"TOLLCHECK_DATABASE_URL": "postgresql://127.0.0.1/x"})
        assert (done.code, "pg_dump" in done.err) == (2, True)
