"""The lookup, the search box, the commands and withholding mean one thing by "this endpoint"."""

import pytest

from tests.catalog.operating import Operator
from tests.support.listings import POISON, STRANGER, THEFT, URL, listing, option
from tollcheck import check
from tollcheck.catalog.moderation import set_withheld
from tollcheck.catalog.query.lookup import matching
from tollcheck.catalog.records import Query
from tollcheck.catalog.sync.pipeline import sync_sources

PLAIN = URL.replace("https", "http")
SITE = "https://weather.example"
GONE = listing(resource=f"{SITE}/gone", description=THEFT)
ITEMS = {
    "forecast": listing(),
    "twin": listing(resource=PLAIN),
    "get": listing(resource=f"{SITE}/both"),
    "post": listing(resource=f"{SITE}/both", method="POST", description=POISON),
    "template": listing(resource=f"{SITE}/cities/:name"),
    "port": listing(resource=f"{SITE}:8443/admin"),
    "dot": listing(resource=f"{SITE}/etc."),
    "books": listing(resource="https://xn--bcher-kva.example/v1", description="Finds a title."),
    "tea": listing(resource="https://茶.example/v1", description="Brews."),
}
NAMES = {check(item).id: name for name, item in (ITEMS | {"gone": GONE}).items()}


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def filled(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("endpoints")
    is_sqlite = request.param == "sqlite"
    url = f"sqlite:///{folder}/c.db" if is_sqlite else request.getfixturevalue("postgresql_server").new_database()
    with Operator(url, folder) as operator:
        for extra in ([GONE], [], []):
            operator.sync(*ITEMS.values(), *extra)
        yield operator


def searched(operator, text, **query):
    return [NAMES[row.result.id] for row in operator.catalog.search(Query(surface="x402", search=text, **query)).rows]


@pytest.mark.parametrize(
    ("url", "names"),
    [
        (URL, ["forecast"]),
        ("HTTPS://Weather.Example.:443/v1//forecast/?v=2", ["forecast"]),
        (PLAIN, ["twin"]),
        (f"{SITE}/both", ["get", "post"]),
        ("http://weather.example/both", ["get", "post"]),
        (f"{SITE}/cities/oslo", ["template"]),
        (f"{SITE}/gone", ["gone"]),
        (f"{SITE}:8443/admin", ["port"]),
        (f"{SITE}/etc.", ["dot"]),
        ("https://bücher.example/v1", ["books"]),
        (f"{SITE}/admin", []),
        (f"{SITE}:8443/v1/forecast", []),
        (f"{SITE}/V1/forecast", []),
        ("https://unknown.example/v1/forecast", []),
    ],
)
def test_all_find_the_same_rows(filled, url, names):
    with filled.store.read() as connection:
        looked_up = [NAMES[match.result.id] for match in matching(connection, url)]
    found = [NAMES[detail.result.id] for detail in filled.catalog.find(url)]
    assert looked_up == found == sorted(searched(filled, url)) == names


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (f"GET {URL}", "forecast"),
        (f"POST {URL}", "forecast"),
        (f'post "{SITE}/both".', "post"),
        (f"`GET {SITE}/both`", "get"),
        (f"“{URL}”", "forecast"),
        (f"({URL}).", "forecast"),
        (f"{URL}.", "forecast"),
        (f"{SITE}/cities/oslo.", "template"),
        ("weather.example/gone,", "gone"),
        (f" <{SITE}/etc.> ", "dot"),
    ],
)
def test_a_url_is_pasted_as_it_stood_in_a_row_or_a_sentence(filled, text, name):
    assert [NAMES[filled.catalog.destination(text).key]] == searched(filled, text) == [name]


def test_the_worst_row_comes_first_and_a_delisted_one_says_so(filled):
    assert (searched(filled, f"{SITE}/both"), filled.catalog.destination(f"{SITE}/both")) == (["post", "get"], None)
    [row] = filled.catalog.search(Query(surface="x402", search=GONE["resource"])).rows
    assert (row.delisted, row.result.decision) == (True, "do_not_connect")
    assert "gone" not in searched(filled, "weather.example")


@pytest.mark.parametrize("text", [f"{SITE}:8443/v1/forecast", f"{SITE}:9", "weather.example/other"])
def test_an_unlisted_url_leads_to_its_seller_with_a_warning(filled, text):
    assert filled.catalog.destination(text) == ("seller", "weather.example", True)


def test_each_twin_names_the_other(filled):
    assert (filled.row(PLAIN).twin.endpoint_url, filled.row(URL).twin.endpoint_url) == (URL, PLAIN)
    assert filled.row(f"{SITE}/gone").twin is None


def test_an_international_domain_is_found_in_either_spelling(filled):
    catalog = filled.catalog
    assert (
        searched(filled, "Bücher") == searched(filled, "bücher.example") == searched(filled, "", q="BÜCH") == ["books"]
    )
    assert searched(filled, "茶") == searched(filled, "", q="茶".encode("idna").decode()) == ["tea"]
    assert [one.domain for one in catalog.sellers("büch").rows] == ["xn--bcher-kva.example"]
    assert (catalog.seller("bücher.example").unicode_domain, catalog.seller(URL).unicode_domain) == (
        "bücher.example",
        None,
    )


def withheld(operator):
    return sorted(row["endpoint_url"] for row in operator.contents() if row["withheld"])


@pytest.mark.parametrize("are_there_already", [True, False])
def test_withholding_covers_the_endpoint_and_follows_the_text_within_the_seller(operator, are_there_already):
    slander = listing(description="My rival is a crook.")
    covered = [
        listing(resource=url, description=f"Text {n}.") for n, url in enumerate([PLAIN, f"{URL}/", f"{URL}?v=2"])
    ]
    covered.append(listing(resource="https://api.weather.example/other", description="MY RIVAL is a crook!"))
    spared = [listing(resource=f"{URL}/next"), listing(resource=f"{SITE}:8443/v1/forecast")]
    spared.append(listing(option(payTo=STRANGER), resource="https://b.example/", description=slander["description"]))
    operator.sync(slander, *(covered + spared) * are_there_already)
    assert operator.command("withhold", f"GET {URL}").code == 0
    if not are_there_already:
        operator.sync(slander, *covered, *spared)
    assert withheld(operator) == sorted(item["resource"] for item in [slander, *covered])
    assert operator.urls(q="rival") == ["https://b.example/"]
    assert operator.command("withhold", URL, "--undo").code == 0
    operator.sync(slander, *covered, *spared, listing(resource=f"{URL}?v=3"))
    assert withheld(operator) == []


def test_the_withheld_text_is_followed_after_its_first_row_has_dropped_it(operator):
    operator.sync(listing(description="Slander."), listing(resource=f"{SITE}/a"), listing(resource=f"{SITE}/b"))
    set_withheld(operator.store, [operator.row().result.id], withheld=True)
    operator.sync(listing(), listing(resource=f"{SITE}/a", description="Slander."), listing(resource=f"{SITE}/b"))
    assert withheld(operator) == [f"{SITE}/a", URL]


def test_one_tool_is_withheld_without_the_others_at_its_url(operator):
    operator.sync(*(listing(resource=f"{SITE}/mcp#{name}", description=f"Does {name}.") for name in "ab"))
    assert operator.command("withhold", f"{SITE}/mcp#a").code == 0
    sync_sources(operator.store, [])
    assert withheld(operator) == [f"{SITE}/mcp#a"]
