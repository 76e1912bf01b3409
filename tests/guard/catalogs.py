"""A catalog for the guard to read, filled and moderated as an operator would."""

import json

from tests.support.databases import empty_catalog
from tollcheck.catalog.moderation import overrule_finding, set_withheld
from tollcheck.catalog.query.catalog import Catalog
from tollcheck.catalog.sync.pipeline import sync_sources
from tollcheck.db.store import open_store


class StoredCatalog:
    """The database is made by the first sync, and is closed between steps."""

    def __init__(self, database_url, folder):
        self.url = database_url
        self.file = folder / "catalog.db"
        self._source = folder / "listings.json"

    def open_or_make(self):
        if self.url.startswith("sqlite") and not self.file.exists():
            empty_catalog(self.file)
        return open_store(self.url)

    def sync(self, *listings):
        self._source.write_text(json.dumps(listings))
        with self.open_or_make() as store:
            sync_sources(store, [str(self._source)])

    def overrule(self, url, rule):
        with open_store(self.url) as store:
            overrule_finding(store, self.detail(url).result.id, rule, "The seller owns both hosts.")

    def withhold(self, url):
        with open_store(self.url) as store:
            set_withheld(store, [self.detail(url).result.id], withheld=True)

    def detail(self, url):
        with open_store(self.url) as store:
            (detail,) = Catalog(store).find(url)
        return detail

    def contents(self):
        with open_store(self.url) as store:
            return [detail.to_dict() for detail in Catalog(store).everything()]
