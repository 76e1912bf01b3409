"""Which stored rows stand for a requested URL."""

import pytest

from tests.guard.catalogs import StoredCatalog
from tests.support.listings import listing
from tollcheck.catalog.query.lookup import LazyStore

HOST = "https://weather.example"
SAME = [
    (f"{HOST}/a?listed=1", f"{HOST}/a?asked=2"),
    ("http://weather.example/plain", f"{HOST}/plain"),
    (f"{HOST}/tools#forecast", f"{HOST}/tools"),
    ("HTTPS://Weather.EXAMPLE/case", f"{HOST}/case"),
    (f"{HOST}:443/port", f"{HOST}/port"),
    (f"{HOST}/asked-port", f"{HOST}:443/asked-port"),
    (f"{HOST}./dot", f"{HOST}/dot"),
    (f"{HOST}/user", "https://me:secret@weather.example./user"),
    ("https://bücher.example/", "https://xn--bcher-kva.example"),
    (f"{HOST}/%7Eescaped/é", f"{HOST}/~%65scaped/%c3%a9"),
    (f"{HOST}/x/../dots/./a", f"{HOST}/dots/y/%2e%2e/a"),
    (f"{HOST}/slash/", f"{HOST}//slash"),
    (f"{HOST}/colon/:id", f"{HOST}/colon/42"),
    (f"{HOST}/braces/{{id}}/days", f"{HOST}/braces/42/days"),
    (f"{HOST}/encoded/%7Bid%7D", f"{HOST}/encoded/42"),
    (f"{HOST}/one/:id", f"{HOST}/one/a%2Fb"),
    (f"{HOST}/files/{{name}}.json", f"{HOST}/files/oslo.json"),
    (f"{HOST}/rest/:var1", f"{HOST}/rest/a/b/c"),
    (f"{HOST}/qrn:agent:12", f"{HOST}/qrn%3Aagent%3A12"),
    (f"{HOST}/odd/[a]*", f"{HOST}/odd/[a]*"),
    (f"{HOST}{'/deep' * 20}/:id", f"{HOST}{'/deep' * 20}/42"),
]
DIFFERENT = [
    f"{HOST}:8443/a",
    "https://www.weather.example/a",
    "https://weather.example@other.example/a",
    f"{HOST}/A",
    f"{HOST}/a/b",
    f"{HOST}/dots%2Fa",
    f"{HOST}/colon",
    f"{HOST}/colon/42/more",
    f"{HOST}/braces/42/weeks",
    f"{HOST}/files/oslo.xml",
    f"{HOST}/qrn:agent:13",
    f"{HOST}/a\0\ud800",
    "not a URL",
]


def found(store, url):
    return [row.result.endpoint_url for row in store.matching(url)]


@pytest.fixture
def catalog(database_url, tmp_path):
    return StoredCatalog(database_url, tmp_path)


def test_spelling_plays_no_part_and_nothing_else_matches(catalog):
    catalog.sync(*(listing(resource=listed) for listed, _ in SAME))
    store = LazyStore(catalog.url)
    assert {asked: found(store, asked) for _, asked in SAME} == {asked: [listed] for listed, asked in SAME}
    assert [url for url in DIFFERENT if found(store, url)] == []


def test_an_exact_row_goes_before_the_templates(catalog):
    exact, *templates = f"{HOST}/items/new", f"{HOST}/items/:id", f"{HOST}/:kind/:id"
    catalog.sync(*(listing(resource=url) for url in (exact, *templates)))
    store = LazyStore(catalog.url)
    assert found(store, exact) == [exact]
    assert set(found(store, f"{HOST}/items/7")) == set(templates)


def test_a_row_under_the_other_scheme_counts_only_where_none_has_this_one(catalog):
    plain, template = "http://weather.example/items/new", f"{HOST}/items/:id"
    catalog.sync(listing(resource=plain), listing(resource=template))
    store = LazyStore(catalog.url)
    assert (found(store, f"{HOST}/items/new"), found(store, plain)) == ([template], [plain])
    assert found(store, "http://weather.example/items/7") == [template]


def test_a_delisted_row_still_matches(catalog):
    catalog.sync(listing(resource=f"{HOST}/gone"))
    for _ in range(2):
        catalog.sync(listing())
    assert catalog.detail(f"{HOST}/gone").delisted_at
    assert found(LazyStore(catalog.url), f"{HOST}/gone") == [f"{HOST}/gone"]


def test_a_row_that_changed_its_method_matches_once(catalog):
    for method in ("GET", "POST"):
        catalog.sync(listing(resource=HOST, method=method))
    assert [row.result.method for row in LazyStore(catalog.url).matching(HOST)] == ["POST"]
