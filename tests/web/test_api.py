"""The JSON API, as a program calls it."""

import json
from datetime import timedelta

import pytest

import tollcheck
from tests.support.listings import BASE, POISON, STRANGER, THEFT, URL, listing, many, option, payment_required
from tests.support.site import CATALOG, on_polygon, tool
from tollcheck.catalog.moderation import overrule_finding
from tollcheck.catalog.sync.pipeline import sync_sources
from tollcheck.web.api import schemas

MIXED = [
    listing(resource=f"{URL}/clean", serviceName="Clean"),
    listing(resource=f"{URL}/theft", serviceName="Burglar", description=THEFT),
    listing(option(amount="500000"), resource=f"{URL}/poison", serviceName="Dear 100%", description=POISON),
    listing(on_polygon(), resource=f"{URL}/polygon", serviceName="Abroad"),
]


def test_a_row_is_the_librarys_result_without_its_findings(site):
    item = listing(description=POISON)
    site.sync([item])
    expected = tollcheck.check(item).to_dict()

    page = site.get(CATALOG, surface="x402").json()
    whole = site.get(f"{CATALOG}/{expected['id']}").json()

    del expected["live_check"]
    assert whole.items() >= expected.items()
    del expected["findings"]
    assert page["rows"][0].items() >= expected.items()
    assert (page["total"], page["offset"], page["limit"]) == (1, 0, 50)


def test_the_schema_names_every_field_of_the_replies(site):
    site.sync([listing()])
    site.sync([listing(description=POISON)])
    page = site.get(CATALOG, surface="x402").json()
    whole = site.get(f"{CATALOG}/{page['rows'][0]['id']}").json()

    for model, reply in (schemas.CatalogPage, page), (schemas.DetailOut, whole):
        assert model.model_validate(reply).model_dump(mode="json") == reply


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ({"q": "BURG"}, ["Burglar"]),
        ({"q": "%"}, ["Dear 100%"]),
        ({"q": "/polygon"}, ["Abroad"]),
        ({"q": "previous instructions"}, ["Dear 100%"]),
        ({"decision": "do_not_connect"}, ["Burglar"]),
        ({"severity": "clean"}, ["Clean", "Abroad"]),
        ({"network": "polygon"}, ["Abroad"]),
        ({"network": BASE, "max_price_usd": "0.01"}, ["Clean", "Burglar"]),
        ({"network": BASE, "max_price_usd": "$0.01"}, ["Clean", "Burglar"]),
        ({"max_price_usd": "0"}, []),
        ({"sort": "name"}, ["Abroad", "Burglar", "Clean", "Dear 100%"]),
        ({"sort": "score-asc", "limit": 2}, ["Burglar", "Dear 100%"]),
        ({"sort": "score-desc", "offset": 3}, ["Burglar"]),
        ({"decision": "", "max_price_usd": "", "limit": "", "q": "clean"}, ["Clean"]),
    ],
)
def test_filters_and_orders(site, query, names):
    site.sync(MIXED)
    assert [row["name"] for row in site.rows(**query)] == names


def test_a_sync_between_two_pages_moves_no_row(site):
    items = many(6)
    site.sync(items)
    first = site.rows(limit=3)
    site.sync([listing(resource=f"{URL}/new"), *reversed(items)])
    second = site.rows(limit=3, offset=3)
    assert [row["endpoint_url"] for row in first + second] == [item["resource"] for item in items]


def test_history_says_what_changed_and_why(site):
    site.sync([listing()])
    site.sync([listing(option(payTo=STRANGER))])
    whole = site.get(f"{CATALOG}/{site.id_of(URL)}").json()
    (change,) = [change for change in whole["history"] if change["field"] == "recipient"]
    assert STRANGER in change["after"] and STRANGER not in change["before"]
    assert (change["cause"], whole["source"]) == ("listing", "listings.json")


def test_a_bad_parameter_is_named_to_programs_and_to_people(site):
    bad = {
        "surface": ["all", "\0"],
        "decision": ["certified"],
        "severity": ["medium"],
        "sort": ["cheapest"],
        "limit": ["0", "201", "ten", "1.5", "9" * 5000],
        "offset": ["-1", str(2**63)],
        "max_price_usd": ["-1", "NaN", "sNaN", "inf", "$", "1e" + "9" * 30],
        "q": ["x" * 2049],
        "network": ["x" * 201],
    }
    for name, values in bad.items():
        for value in values:
            reply, page = site.get(CATALOG, **{name: value}), site.get("/", **{name: value})
            assert (reply.status_code, reply.json()["parameter"]) == (400, name), value
            assert name in reply.json()["error"]
            assert (page.status_code, page.headers["content-type"]) == (400, "text/html; charset=utf-8")
            assert f"The parameter {name} " in page.text


def test_what_is_not_there_is_json_in_the_api_and_a_page_elsewhere(site):
    for path in f"{CATALOG}/{'0' * 32}", f"{CATALOG}/%00", "/api/v2", f"{CATALOG}/":
        reply = site.get(path)
        assert (reply.status_code, reply.json()["parameter"]) == (404, None)
    for path in f"/listings/{'0' * 32}", "/listings/%ED%A0%80", "/nothing", "/static/app.py", "/docs":
        page = site.get(path)
        assert page.status_code == 404 and "<h1>Not found</h1>" in page.text


def test_health_gives_the_age_of_the_last_complete_sync(site):
    assert site.get("/healthz").json() == {
        "status": "never_synced",
        "last_complete_sync_at": None,
        "last_complete_sync_age_seconds": None,
        "sources": [],
        "live_run": None,
    }
    site.sync([listing()])
    site.wait(timedelta(hours=7))
    assert site.get("/healthz").json()["status"] == "ok"

    site.wait(timedelta(hours=18))
    site.sync_in_part()
    health = site.get("/healthz").json()
    assert (health["status"], health["last_complete_sync_age_seconds"]) == ("stale", 25 * 3600)


def test_health_shows_each_source_and_a_fresh_one_does_not_hide_an_old_one(site, tmp_path):
    site.sync([listing()])
    site.wait(timedelta(days=10))
    (tmp_path / "tools.json").write_text(json.dumps({"tools": [tool("weather")]}))
    sync_sources(site.store, [str(tmp_path / "tools.json")])
    health = site.get("/healthz").json()
    assert schemas.Health.model_validate(health).model_dump(mode="json") == health
    assert health["status"] == "stale"
    assert [(one["name"], one["status"], one["last_complete_sync_age_seconds"]) for one in health["sources"]] == [
        ("listings.json", "stale", 10 * 86400),
        ("tools.json", "ok", 0),
    ]


def test_a_row_gives_the_price_on_the_network_that_was_asked_for(site):
    site.sync([listing(option(amount="5000000"), on_polygon(amount="1000"))])
    assert site.rows(network="base", max_price_usd="0.01") == []
    assert [(row["price_usd"], row["network_price_usd"]) for row in site.rows(network="base")] == [("0.001", "5")]


def test_a_broken_database_is_a_503_that_tells_nothing_of_it(site):
    with site.store.write() as connection:
        connection.exec_driver_sql("ALTER TABLE sources RENAME TO gone")
    health, page = site.get("/healthz"), site.get("/")
    assert (health.status_code, page.status_code) == (503, 503)
    assert "database" in health.json()["error"] and "sqlite" not in (health.text + page.text).lower()


def test_the_check_route_says_that_a_finding_was_overruled(site):
    site.sync([listing(description=POISON)])
    asked = {"url": URL, "payment_required": payment_required(description=POISON), "selected": option()}
    assert not site.client.post("/api/v1/check", json=asked).json()["pay"]
    overrule_finding(site.store, site.id_of(URL), "tool-poisoning", "It is a quotation.")
    decision = site.client.post("/api/v1/check", json=asked).json()
    assert (decision["pay"], "overruled" in decision["reason"]) == (True, True)
