"""What the commands print and the API replies, word for word.

After a change that is meant, run these with UPDATE_SNAPSHOTS=1 and read the diff.
"""

import json
import os
import re
from pathlib import Path

import pytest

import tollcheck
from tests.release.stores import STORES, TIME, read_json
from tests.release.surface import operations_in
from tests.support.listings import POISON, STRANGER, listing, option, payment_required

RELEASE = STORES / "baff7d2"
SNAPSHOTS = Path(__file__).parent / "snapshots"
CATALOG = "/api/v1/public/scan-catalog"
ROWS = {row["endpoint_url"] or row["name"]: row["id"] for row in read_json(RELEASE / "sqlite.shown.json")["export"]}
READ_LIVE = "https://127.84.2.11:18402/1"

COMMANDS = {
    "check-text": "check listings.json",
    **{f"check-{name}": f"check listings.json --format {name}" for name in ("json", "jsonl", "csv", "sarif")},
    "check-baseline": "check listings.json --baseline baseline.json",
    "rules-text": "rules",
    "rules-json": "rules --format json",
    "rules-markdown": "rules --format markdown",
    "search-text": "search",
    "search-json": "search --format json",
    "search-filtered": "search weather --decision safe --network base --max-price-usd 0.01 --sort name --limit 3",
    "search-tools": "search --surface mcp --severity critical",
    "show-overruled": "show https://maps.example/v1",
    "show-withheld": "show https://private.example/v1",
    "show-live": f"show {READ_LIVE}",
    "show-json": f"show {ROWS['https://maps.example/v1']} --format json",
    "changes-text": "changes",
    "changes-json": "changes --format json",
    "changes-worse": "changes --worse --limit 2",
    **{f"export-{name}": f"export --format {name}" for name in ("json", "jsonl", "csv")},
    "optout-list": "optout list",
    "probe-dry-run": "probe --dry-run",
    "error-no-file": "check missing.json",
    "error-partial": "check listings.json missing.json --format csv",
    "error-bad-baseline": "check listings.json --baseline source.json",
    "error-live-without-url": "check --live",
    "error-no-such-listing": "show https://nobody.example/",
    "error-bad-price": "search --max-price-usd cheap",
    "error-not-opted-out": "optout remove api.quiet.example",
    "error-no-such-finding": "overrule https://weather.example/v1 plain-http --reason Mistaken",
}


def row(name):
    return ROWS[f"https://{name}.example/v1"]


def payment(name, terms, description="Weather forecast for a city.", **policy):
    url = f"https://{name}.example/v1"
    asked = payment_required(terms, url=url, description=description)
    return {"url": url, "payment_required": asked, "selected": terms, **policy}


PATHS = {
    "list-tools": CATALOG,
    "list-x402": f"{CATALOG}?surface=x402",
    "list-page": f"{CATALOG}?surface=x402&sort=score-asc&limit=2&offset=1",
    "list-filtered": f"{CATALOG}?surface=x402&q=WEATHER&network=polygon&severity=clean&max_price_usd=0.01",
    **{f"detail-{name}": f"{CATALOG}/{row(name)}" for name in ("maps", "private", "gone", "moved", "swapped")},
    "detail-live": f"{CATALOG}/{ROWS[READ_LIVE]}",
    "detail-tool": f"{CATALOG}/{ROWS['notes']}",
    "detail-old-method": f"{CATALOG}/{tollcheck.check(listing(resource='https://moved.example/v1', method='POST')).id}",
    "discovery": "/discovery/resources",
    "discovery-page": "/discovery/resources?network=base&limit=1&offset=1",
    "healthz": "/healthz",
    "atom": "/changes.atom",
    "atom-worsened-tools": "/changes.atom?surface=mcp&worsened=true",
    **{f"badge-{name}": f"/badge/{row(name)}.svg" for name in ("weather", "turned", "private", "gone")},
    "error-badge": "/badge/nothing.svg",
    "error-no-such-listing": f"{CATALOG}/nothing",
    "error-limit": f"{CATALOG}?limit=0",
    "error-decision": f"{CATALOG}?decision=maybe",
    "error-price": f"{CATALOG}?max_price_usd=cheap",
    "error-discovery-filter": "/discovery/search?asset=usdc",
    "error-method": "/api/v1/check",
}
PAYMENTS = {
    "check-safe": payment("weather", option()),
    "check-poisoned": payment("unlisted", option(), POISON),
    "check-other-recipient": payment("weather", option(payTo=STRANGER)),
    "check-accepted": payment("weather", option(payTo=STRANGER), accept=["live-recipient-changed"]),
    "check-over-cap": payment("weather", option(), max_usd="0.001"),
    "check-not-listed": payment("unlisted", option(), require_listed=True),
    "error-check-empty": {},
    "error-check-rule": payment("weather", option(), accept=["no-such-rule"]),
}


@pytest.fixture(scope="module")
def client(upgraded):
    with upgraded(RELEASE).served() as client:
        yield client


def masked(text):
    text = TIME.sub("<time>", text.replace(tollcheck.check(listing()).rules_version, "<rules_version>"))
    text = re.sub(r"\b\d{4}-\d\d-\d\d\b", "<date>", text)
    text = re.sub(r'(age_seconds": )\d+', r"\1<seconds>", text)
    # A feed entry's id is a digest of its time. test_stores.py holds those.
    return re.sub(r"(<entry>\s*<id>urn:uuid:)[\w-]+", r"\1<of the time>", text).replace("\r\n", "\\r\n")


def assert_unchanged(name, text):
    path = SNAPSHOTS / f"{name}.txt"
    if os.environ.get("UPDATE_SNAPSHOTS") == "1":
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(masked(text), "utf-8")
    assert masked(text) == path.read_text("utf-8")


def transcript(response):
    request, names = response.request, ("content-type", "cache-control", "access-control-allow-origin", "location")
    headers = [f"{name}: {response.headers[name]}" for name in names if name in response.headers]
    is_json = "json" in response.headers.get("content-type", "")
    body = json.dumps(response.json(), indent=1) if is_json else response.text
    return "\n".join(
        [f"{request.method} {request.url.raw_path.decode()}", str(response.status_code), *headers, body, ""]
    )


@pytest.mark.parametrize("name", COMMANDS)
def test_command(output_of, name):
    run = output_of(RELEASE, COMMANDS[name])
    text = f"$ tollcheck {COMMANDS[name]}\nexit {run.code}\n--- stdout\n{run.out}--- stderr\n{run.err}"
    assert_unchanged(f"commands/{name}", text)


@pytest.mark.parametrize("name", PATHS)
def test_get(client, name):
    assert_unchanged(f"api/{name}", transcript(client.get(PATHS[name], headers={"origin": "https://app.example"})))


@pytest.mark.parametrize("name", PAYMENTS)
def test_post(client, name):
    assert_unchanged(f"api/{name}", transcript(client.post("/api/v1/check", json=PAYMENTS[name])))


def test_openapi(client):
    assert_unchanged("api/openapi", json.dumps(operations_in(client.get("/openapi.json").json()), indent=1) + "\n")
