"""The site on loopback, over a real store whose clock a test can move."""

import json
from contextlib import contextmanager
from datetime import UTC, datetime
from html.parser import HTMLParser
from xml.etree import ElementTree

import httpx

from tests.support.databases import empty_catalog
from tests.support.listings import SELLER, option
from tests.support.x402_sellers import serving
from tollcheck.catalog.query.catalog import Catalog
from tollcheck.catalog.readings import record_reading
from tollcheck.catalog.sync.pipeline import sync_sources
from tollcheck.config.settings import Settings
from tollcheck.db.store import open_store
from tollcheck.listing.reader import raw_item
from tollcheck.web.app import create_app

CATALOG = "/api/v1/public/scan-catalog"
START = datetime(2026, 3, 1, 12, tzinfo=UTC)


def on_polygon(**changes):
    return option(**{"network": "eip155:137", "asset": "0x3c499c542cEF5E3811e1192ce70d8cC03d5c3359"} | changes)


def on_testnet():
    return option(network="eip155:84532", asset="0x036CbD53842c5426634e7929541eC2318f3dCF7e", extra={"name": "USDC"})


def tool(name, description="Weather forecast for a city."):
    return {"name": name, "description": description, "inputSchema": {"type": "object"}}


@contextmanager
def running_site(database_url, folder, **settings):
    with open_store(database_url) as store:
        app = create_app(Catalog(store), Settings(**settings))
        with serving(app) as port, httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60) as client:
            yield Site(store, client, folder)


class Site:
    def __init__(self, store, client, folder):
        self.store = store
        self.client = client
        self.url = str(client.base_url).rstrip("/")
        self._folder = folder
        self._now = START
        store.clock = lambda: self._now

    def get(self, path, **query):
        return self.client.get(path, params=query or None)

    def page(self, path, **query):
        return Page(self.get(path, **query).raise_for_status())

    def rows(self, **query):
        return self.get(CATALOG, surface="x402", **query).raise_for_status().json()["rows"]

    def id_of(self, url):
        return next(row["id"] for row in self.rows(q=url) if row["endpoint_url"] == url)

    def paths(self):
        """Every route that reads, with each row's own."""
        ids = [row["id"] for row in self.rows() + self.get(CATALOG).json()["rows"]]
        return [
            *("/", "/?surface=x402", "/x402", "/changes", "/changes.atom", "/docs/x402", "/docs/api", "/healthz"),
            *("/sellers", "/sellers/weather.example", f"/wallets/{SELLER}"),
            *(CATALOG, f"{CATALOG}?surface=x402", "/discovery/resources", "/openapi.json", "/static/site.css"),
            *(path for one in ids for path in (f"{CATALOG}/{one}", f"/listings/{one}", f"/badge/{one}.svg")),
        ]

    def wait(self, time):
        self._now += time

    def sync(self, items, tools=()):
        """An item may be given as JSON text."""
        lines = [item if isinstance(item, str) else json.dumps(item) for item in items]
        files = {"listings.json": "\n".join(lines)}
        self._sync(files | ({"tools.json": json.dumps({"tools": tools})} if tools else {}))

    def sync_in_part(self):
        self._sync({"listings.json": "<html>Bad gateway</html>"})

    def write(self, name, text):
        (self._folder / name).write_text(text)
        return self._folder / name

    def _sync(self, files):
        sync_sources(self.store, [str(self.write(name, text)) for name, text in files.items()])

    def start_afresh(self, folder):
        """Empties the catalog under the running server, which keeps nothing of it."""
        self.store.close()
        empty_catalog(self.store.file)
        self._folder, self._now = folder, START

    def record_live(self, url, state, terms=None):
        record_reading(self.store, [self.id_of(url)], state, 402 if terms else None, terms and raw_item(terms))


class Page(HTMLParser):
    """What a reader sees of an HTML, Atom or SVG reply."""

    def __init__(self, reply):
        super().__init__()
        self.tags, self.links, self.marked = set(), [], []
        self._words, self._in_mark = [], False
        media_type = reply.headers["content-type"]
        if "xml" in media_type:
            ElementTree.fromstring(reply.content)
        if "ml" in media_type:
            self.feed(reply.text)
        self.text = " ".join("".join(self._words).split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("href", "src", "action")]
        if tag == "mark":
            self._in_mark = True
            self.marked.append("")
        if tag not in ("mark", "span", "time", "code", "strong", "bdi", "ins", "del"):
            self._words.append(" ")

    def handle_endtag(self, tag):
        self._in_mark &= tag != "mark"

    def handle_data(self, data):
        self._words.append(data)
        if self._in_mark:
            self.marked[-1] += data
