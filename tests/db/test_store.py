"""Opening the store, and its settings."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text
from sqlalchemy.exc import DBAPIError

import tollcheck.db.probe_tables  # noqa: F401 (its tables join the metadata)
from tests.support.command import ROOT
from tests.support.command import tollcheck as run
from tests.support.databases import free_port
from tests.support.listings import listing
from tollcheck.config.settings import Settings
from tollcheck.db.facets.tables import metadata as facet_metadata
from tollcheck.db.store import StoreError, open_store
from tollcheck.db.tables import listings, metadata


def test_the_migrations_make_todays_tables(operator):
    with operator.store.read() as connection:
        # The full-text indexes have another form on each database, so the metadata leaves them out.
        indexes = ("listing_terms", "listing_grams", "ix_listing_grams")
        options = {"include_name": lambda name, *_: not (name or "").startswith(indexes)}
        stored = MigrationContext.configure(connection, opts=options)
        assert compare_metadata(stored, [metadata, facet_metadata]) == []


def test_several_processes_may_make_one_store_at_once(database_url):
    with ThreadPoolExecutor() as pool:
        runs = pool.map(lambda _: run("optout", "list", env={"TOLLCHECK_DATABASE_URL": database_url}), range(3))
    assert [one.code for one in runs] == [0, 0, 0]


def test_a_store_from_a_newer_release_is_refused_and_left_alone(operator, database_url):
    with operator.store.write() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    done = operator.command("sync", "--source", operator.write(listing()))
    assert (done.code, "newer release" in done.err, operator.urls()) == (2, True, [])
    with pytest.raises(StoreError, match="newer release"):
        open_store(database_url, read_only=True)


def test_a_reader_neither_makes_nor_changes_a_store(database_url):
    with pytest.raises(StoreError, match="no catalog"):
        open_store(database_url, read_only=True)
    open_store(database_url).close()
    with open_store(database_url, read_only=True) as store, store.read() as connection:
        with pytest.raises(DBAPIError, match=r"read-?only"):
            connection.execute(listings.delete())
        with pytest.raises(StoreError, match="only for reading"), store.write():
            pass


def test_a_read_sees_one_moment(operator):
    with operator.store.read() as connection:
        assert connection.execute(listings.select()).all() == []
        operator.sync(listing())
        assert connection.execute(listings.select()).all() == []


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("nonsense", "cannot be read"),
        ("mysql://me:hunter2@127.0.0.1/db", "not supported"),
        ("postgresql://me:hunter2@127.0.0.1:{port}/db", "refused"),
        ("sqlite://", "must name a file"),
        ("sqlite:///{folder}/notes.txt", "not a database"),
        ("sqlite:///{folder}/notes.txt/catalog.db", "cannot use the database"),
    ],
)
def test_a_bad_database_is_named_without_its_password(url, cause, tmp_path):
    (tmp_path / "notes.txt").write_text("Not a database. " * 100)
    with pytest.raises(StoreError, match=cause) as caught:
        open_store(url.format(port=free_port(), folder=tmp_path))
    assert "hunter2" not in str(caught.value)


def test_an_odd_file_name_works(tmp_path):
    open_store(f"sqlite:///{tmp_path}/a b#c/é.db").close()
    assert (tmp_path / "a b#c" / "é.db").exists()


def test_the_default_store_is_made_by_the_first_sync(tmp_path):
    home = {"XDG_DATA_HOME": str(tmp_path), "HOME": str(tmp_path)}
    assert "there is no catalog" in run("search", env=home).err
    assert run("sync", "--source", ROOT / "examples" / "listings.json", env=home).code == 0
    assert len(list(tmp_path.rglob("catalog.db"))) == 1


@pytest.mark.parametrize(
    ("name", "value"),
    [("SYNC_INTERVAL_HOURS", "0"), ("PUBLIC_URL", "example"), ("BOT_NAME", "a b"), ("UNSAFE_ALLOW_NETWORKS", "x")],
)
def test_a_bad_setting_is_named(name, value):
    done = run("search", env={f"TOLLCHECK_{name}": value})
    assert (done.code, f"TOLLCHECK_{name}: " in done.err) == (2, True)


def test_every_setting_is_documented():
    documented = re.findall(r"^\| `TOLLCHECK_(\w+)`", (ROOT / "docs" / "catalog.md").read_text("utf-8"), re.MULTILINE)
    assert sorted(documented) == sorted(map(str.upper, Settings.model_fields))
