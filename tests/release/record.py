"""Has a release write its stores, and notes what it showed of them, in a new folder under stores/.

    PYTHONPATH=CHECKOUT_OF_THE_RELEASE/src python -m tests.release.record NAME

The tests find the folder by themselves. Once committed, it is never recorded again.
"""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tests.release.stores import PORT, STORES, Store, kind_of, planned_requests
from tests.release.surface import commands_in, flags_in, names_in, parameters_in
from tests.support.command import COMMAND, ROOT, tollcheck
from tests.support.databases import PostgreSQL, find_postgresql
from tests.support.listings import POISON, STRANGER, THEFT, listing, option, payment_required
from tests.support.tls_servers import ROBOTS, reply, v2_402

# A file source is stored by its absolute path, which must say nothing of the machine.
FILES = Path("/tmp/tollcheck-release")
CATALOG = "/api/v1/public/scan-catalog"

# A run takes the four longest hosts first. When three of them are done, three of the short ones begin.
CUT_OFF, DIFFERING, BROKEN, GUARDED, *SHORT, OPTED_OUT = (f"127.84.2.{number}" for number in range(10, 20))
ENDPOINTS = {CUT_OFF: 4, GUARDED: 3, DIFFERING: 2, BROKEN: 2, OPTED_OUT: 1} | dict.fromkeys(SHORT, 1)


def endpoint(host, number):
    return f"https://{host}:{PORT}/{number}"


def named(name, *options, **changes):
    """It says POST, so that no run looks its name up."""
    return listing(*options, **{"resource": f"https://{name}.example/v1", "method": "POST"} | changes)


def page(*, later):
    polygon = option(network="eip155:137", asset="0x3c499c542cEF5E3811e1192ce70d8cC03d5c3359", amount="2500")
    testnet = option(network="eip155:84532", asset="0x036CbD53842c5426634e7929541eC2318f3dCF7e", extra={"name": "USDC"})
    items = [
        named("weather", option(), polygon, serviceName="Météo 天気", example={"celsius": 4}),
        named("prices", option(amount="50000" if later else "10000"), description="Token prices."),
        named("swapped", option(payTo=STRANGER) if later else option()),
        named("turned", description=POISON if later else "Jokes on demand."),
        named("moved", method="PUT" if later else "POST", description="Translates a text."),
        named("maps", option(resource="https://tiles.example/v1"), description="Finds an address."),
        named("private", description=THEFT if later else "A report on a portfolio."),
        named("sandbox", testnet),
        named("odd", description="A NUL \x00, half a pair \ud83d, a quote ' and 100%."),
        named("news", resource="http://news.example/v1"),
        named("arrived" if later else "gone"),
        *(listing(resource=endpoint(host, n)) for host, count in ENDPOINTS.items() for n in range(count)),
    ]
    if later:  # A newcomer copies a seller, so that the rules across listings have something to remember.
        items.append(named("prlces", option(payTo=STRANGER), description="Token prices."))
    return {"x402Version": 2, "items": items, "pagination": {"limit": 1000, "offset": 0, "total": len(items)}}


def sync_files(store, *, later):
    tools = {"add": "Adds two numbers.", "notes": THEFT if later else "Keeps notes."}
    files = {
        "second.json": [named("weather", option(amount="90000")), named("second", description="Listed only here.")],
        "tools.json": {
            "tools": [{"name": name, "description": text, "inputSchema": {}} for name, text in tools.items()]
        },
    }
    for name, content in files.items():
        (FILES / name).write_text(json.dumps(content))
        store.run("sync", "--source", FILES / name)


def fill(store):
    for later in (False, True, True):  # A row is delisted by the second sync that lacks it.
        store.sync(page(later=later))
        sync_files(store, later=later)
    store.run("overrule", "https://maps.example/v1", "host-mismatch", "--reason", "Both hosts belong to one seller.")
    store.run("withhold", "https://private.example/v1")
    for host in (OPTED_OUT, "quiet.example"):
        store.run("optout", "add", host)


def die_in_mid_run(store, folder):
    """Gives every request that the sellers saw."""

    def kill_the_worker(_):
        while sum(bool(sites[host].requests) for host in SHORT) < 3:
            time.sleep(0.02)
        time.sleep(0.7)  # Their robots.txt is stored by now, and their next turn has not come.
        worker.kill()
        worker.wait()

    answers = {
        host: {f"/{n}": v2_402(url=endpoint(host, n)) for n in range(count)} for host, count in ENDPOINTS.items()
    }
    answers[CUT_OFF]["/1"] = kill_the_worker
    answers[DIFFERING]["/0"] = v2_402(option(payTo=STRANGER), url=endpoint(DIFFERING, 0))
    answers[DIFFERING]["/1"] = v2_402(option(amount="900000"), url=endpoint(DIFFERING, 1), description=POISON)
    answers[BROKEN] |= {"/0": reply(500), "/1": reply(402, "Pay up.")}
    answers[GUARDED][ROBOTS] = reply(200, "User-agent: *\nDisallow: /0\n")
    with store.with_sellers(answers, folder) as sites:
        worker = subprocess.Popen([*COMMAND, "probe"], env=os.environ | store.environment)
        assert worker.wait() < 0, "the run ended by itself"
        return sorted(site.url(path) for site in sites.values() for path in site.paths)


def dump(database_url):
    if kind_of(database_url) == "sqlite":
        with closing(sqlite3.connect(database_url.removeprefix("sqlite:///"))) as connection:
            # The full-text table cannot be filled before it is loaded, and its own tables hold all of it.
            return "".join(f"{x}\n" for x in connection.iterdump() if not x.startswith('INSERT INTO "listing_terms" '))
    command = [find_postgresql() / "pg_dump", "--inserts", "--no-owner", "--no-privileges", database_url]
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
    # Only psql knows the backslash commands, and the settings differ between versions of the server.
    return re.sub(
        r"\n{3,}", "\n\n", "".join(f"{x}\n" for x in lines if not x.startswith(("--", "\\", "SET ")))
    ).lstrip()


def record_store(store, release, folder):
    fill(store)
    asked = die_in_mid_run(store, folder)
    shown = {
        "written_at": int(time.time()),
        "sellers": sorted(ENDPOINTS),
        "asked": asked,
        "still_to_ask": planned_requests(store.run("probe", "--dry-run").out),
        "optouts": store.run("optout", "list").out.splitlines(),
        "export": store.run("export").results,
    }
    (release / f"{kind_of(store.url)}.sql").write_text(dump(store.url), "utf-8")
    with store.served() as client:
        shown["feed_ids"] = re.findall(r"urn:uuid:[\w-]+", client.get("/changes.atom").text)
    write_json(release / f"{kind_of(store.url)}.shown.json", shown)


def record_surface(store, release):
    flags, waiting = {}, [""]
    for command in waiting:
        text = store.run(*command.split(), "--help").out
        flags[command] = flags_in(text)
        waiting += [f"{command} {name}".strip() for name in commands_in(text)]
    ids = {row["endpoint_url"]: row["id"] for row in store.run("export").results}
    overruled, read_live = ids["https://maps.example/v1"], ids[endpoint(DIFFERING, 0)]
    commands = [
        *(f"check listings.json --format {name}" for name in ("json", "jsonl", "csv")),
        *(f"export --format {name}" for name in ("json", "jsonl", "csv")),
        *(f"{command} --format json" for command in ("rules", "search", "changes", f"show {overruled}")),
    ]
    outputs = {command: tollcheck(*command.split(), env=store.environment, cwd=release).out for command in commands}
    paths = [
        *(CATALOG, f"{CATALOG}?surface=x402", f"{CATALOG}?limit=0", f"{CATALOG}/{overruled}", f"{CATALOG}/{read_live}"),
        *("/discovery/resources", "/healthz", "/openapi.json", "/changes.atom", f"/badge/{overruled}.svg"),
        *("/", f"/listings/{overruled}", "/x402", "/changes", "/docs/x402", "/docs/api"),
    ]
    url, terms = "https://weather.example/v1", option(payTo=STRANGER)
    check = {"url": url, "payment_required": payment_required(terms, url=url), "selected": terms}
    check |= {"max_usd": "0.25", "require_listed": True, "accept": ["plain-http"]}
    routes = []
    with store.served() as client:
        for request in (*({"method": "GET", "url": path} for path in paths), _post("/api/v1/check", check)):
            response = client.request(**request)
            media_type = response.headers["content-type"].partition(";")[0]
            has_fields = media_type == "application/json" and request["url"] != "/openapi.json"
            fields = names_in(response.text, "json") if has_fields else []
            routes.append({"request": request, "status": response.status_code, "type": media_type, "fields": fields})
        parameters = parameters_in(client.get("/openapi.json").json())
    surface = {
        "flags": flags,
        "outputs": {command: names_in(output, command.split()[-1]) for command, output in outputs.items()},
        "rules": [rule["rule"] for rule in json.loads(outputs["rules --format json"])],
        "routes": routes,
        "parameters": parameters,
    }
    write_json(release / "surface.json", surface)


def write_json(path, value):
    path.write_text(json.dumps(value, indent=1) + "\n")


def _post(path, body):
    return {"method": "POST", "url": path, "json": body}


def main(name):
    release = STORES / name
    release.mkdir(parents=True)
    write_json(release / "source.json", page(later=True))
    shutil.copy(ROOT / "examples" / "listings.json", release)
    assert tollcheck("check", "listings.json", "--write-baseline", "baseline.json", cwd=release).code == 0
    FILES.mkdir()
    try:
        with tempfile.TemporaryDirectory() as folder, PostgreSQL() as server:
            for url in (f"sqlite:///{folder}/catalog.db", server.new_database()):
                record_store(Store(url), release, Path(folder))
            record_surface(Store(url), release)
    finally:
        shutil.rmtree(FILES)


if __name__ == "__main__":
    main(*sys.argv[1:])
